import type { Table } from '../records/table.js';
import type { Transaction } from '../records/transaction.js';

const SENDER_KEPT_MS = 30 * 24 * 60 * 60_000;

/** When a job was started. Time leads, because a failover can use a sequence number twice. */
export type Stamp = readonly [time: number, seq: number];

/** Identifies one job to the partition that it writes to. Pass it to `tx.once` there. */
export interface Delivery {
  /** The sending partition and kind of job. */
  readonly sender: string;
  /** The job's key. */
  readonly key: string;
  /** When the job was started. */
  readonly stamp: Stamp;
  /** Every job of this sender that was started before this is done. */
  readonly floor: Stamp;
}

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
 * A receiver remembers only the deliveries above the sender's floor. One below it is a repeat, no
 * matter how long its process stalled, so the space needed follows the sender's backlog.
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
