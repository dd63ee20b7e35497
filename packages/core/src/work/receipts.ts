import type { Delivery, Stamp } from '../records/job-record.js';
import type { Table, Transaction } from '../records/transaction.js';

const SENDER_KEPT_MS = 30 * 24 * 60 * 60_000;

interface Receipt {
  readonly floor: Stamp;
  readonly applied: readonly (readonly [stamp: Stamp, key: string])[];
  readonly at: number;
}

const receipts: Table<Receipt> = { name: '$receipts' };

export function compareStamps(a: Stamp, b: Stamp): number {
  return a[0] - b[0] || a[1] - b[1];
}

/**
 * Records a delivery, and returns false if it was applied before.
 *
 * Every job below the sender's floor is done, so a delivery below it is a repeat, however long its
 * process stalled. Only deliveries from the floor up are kept, so the space needed grows with the
 * sender's backlog and not with its history.
 */
export function recordOnce(tx: Transaction, delivery: Delivery): boolean {
  const { sender, key, stamp } = delivery;
  const known = tx.get(receipts, sender);
  if (known) {
    if (compareStamps(stamp, known.floor) < 0) return false;
    if (known.applied.some(([at, id]) => id === key && compareStamps(at, stamp) === 0))
      return false;
  } else {
    for (const [other, { at }] of tx.entries(receipts)) {
      if (at + SENDER_KEPT_MS < tx.now) tx.delete(receipts, other);
    }
  }
  const floor =
    known && compareStamps(known.floor, delivery.floor) > 0 ? known.floor : delivery.floor;
  const kept = known?.applied.filter(([at]) => compareStamps(at, floor) >= 0) ?? [];
  tx.put(receipts, sender, { floor, applied: [...kept, [stamp, key]], at: tx.now });
  return true;
}
