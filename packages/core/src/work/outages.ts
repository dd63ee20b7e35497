import type { Commit } from '../contracts/store.js';
import type { StoreLink } from '../partition/link.js';
import type { RecordReader, Table } from '../records/table.js';
import type { Transaction } from '../records/transaction.js';

const SHORTEST_MS = 500;
const MOST_KEPT = 32;
const KEPT_MS = 24 * 60 * 60_000;

type Outage = readonly [from: number, to: number];

/** One record: the recent spans in which the store could not be reached, oldest first. */
export const outages: Table<readonly Outage[]> = {
  name: '$outages',
  deadline: {
    dueAt: (spans) => spans.at(-1)![1] + KEPT_MS,
    onDue: (tx) => tx.delete(outages, ''),
  },
};

/** When a countdown from `setAt` to `dueAt` ends, if it stands still during outages. */
export function postponed(records: RecordReader, dueAt: number, setAt: number): number {
  let end = dueAt;
  for (const [from, to] of records.get(outages, '') ?? []) {
    if (from < end && to > setAt) end += to - Math.max(from, setAt);
  }
  return end;
}

/** Writes down an outage that this process lived through, before any deadline can run. */
export class OutageWitness {
  private endedAt: number | undefined;
  private recorded = false;

  constructor(private readonly link: StoreLink) {}

  /** If another process could commit, then from there on only this one was cut off. */
  hear({ head }: Commit): void {
    const since = this.link.outageSince;
    if (since !== undefined && head.time > since + SHORTEST_MS) this.endedAt ??= head.time;
  }

  record(tx: Transaction): void {
    const since = this.link.outageSince;
    this.recorded = since !== undefined;
    if (since === undefined) return;
    const spans = tx.get(outages, '') ?? [];
    const from = Math.max(since, spans.at(-1)?.[1] ?? since);
    const to = (this.endedAt ??= tx.now);
    if (to - from >= SHORTEST_MS) tx.put(outages, '', [...spans.slice(1 - MOST_KEPT), [from, to]]);
  }

  /** A batch has been stored. */
  settle(): void {
    if (!this.recorded) return;
    this.recorded = false;
    this.link.outageSince = this.endedAt = undefined;
  }
}
