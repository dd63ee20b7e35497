import type { RecordReader, Table, Transaction } from '../records/transaction.js';

/** A shorter span is an ordinary delay. */
export const SHORTEST_OUTAGE_MS = 500;
const MOST_KEPT = 32;
const KEPT_MS = 24 * 60 * 60_000;
/** After an outage of this length, players cannot be expected to be at their screens still. */
const PATIENCE_MS = 60_000;
/** When no process has run for longer than this, what was waiting is too stale to resume. */
const LONGEST_RESUMED_MS = 10 * 60_000;

/**
 * A span in which nothing could be stored. It is `unwitnessed` if the process that wrote it down did
 * not see the store fail, which is what a restart of every process looks like.
 */
type Outage = readonly [from: number, to: number, kind?: 'unwitnessed'];

/** One record: the recent outages, oldest first. */
export const outages: Table<readonly Outage[]> = {
  name: '$outages',
  deadline: {
    dueAt: (spans) => spans.at(-1)![1] + KEPT_MS,
    onDue: (tx) => tx.delete(outages, ''),
  },
};

/** Stores the part of an outage that is not stored yet. */
export function addOutage(tx: Transaction, [start, to, kind]: Outage): void {
  const spans = tx.get(outages, '') ?? [];
  const from = Math.max(start, spans.at(-1)?.[1] ?? start);
  if (to - from < SHORTEST_OUTAGE_MS) return;
  tx.put(outages, '', [...spans.slice(1 - MOST_KEPT), kind ? [from, to, kind] : [from, to]]);
}

/** When a countdown from `setAt` to `dueAt` ends, if it stands still during outages. */
export function postponed(records: RecordReader, dueAt: number, setAt: number): number {
  let end = dueAt;
  for (const [from, to, kind] of records.get(outages, '') ?? []) {
    if (kind === 'unwitnessed' && to - from > LONGEST_RESUMED_MS) continue;
    if (from < end && to > setAt) end += to - Math.max(from, setAt);
  }
  return end;
}

/** Whether an outage since `since` was of a kind that players may never have come back from. */
export function wasInterrupted(records: RecordReader, since: number): boolean {
  return (records.get(outages, '') ?? []).some(
    ([from, to, kind]) => to > since && (kind === 'unwitnessed' || to - from > PATIENCE_MS),
  );
}
