import type { Batch } from '../partition/batch.js';
import { createHost, type HostOptions } from '../partition/host.js';
import { OpenPartition } from '../partition/open-partition.js';
import type { Table } from '../records/transaction.js';
import { defineJob } from '../work/job.js';
import { outages } from '../work/outages.js';

/** Work that is due sooner than this is left to the process that made it, unless that one dies. */
export const SWEEP_DELAY_MS = 10_000;

/** A record in the sweeper's index: when to load a partition. `at` is absent during the visit. */
interface ScheduledVisit {
  readonly at?: number;
  readonly token: string;
}

/** A record in a pooled partition: the time of the visit that covers its pending work. */
const nextVisit: Table<number> = { name: '$booked' };

/** Whether a partition holds nothing but its visit time, and outages that have nothing to delay. */
export function isEmpty(tx: Batch): boolean {
  return tx.size === tx.count(nextVisit) + tx.count(outages);
}

/**
 * Runs the deadlines of partitions that nobody has loaded.
 *
 * Before a partition commits a deadline, it schedules a visit in a shared index, from which any
 * process loads it when the time comes. A visit always commits. So if the visit comes before the
 * deadline is stored, that commit conflicts, is decided again, and schedules another visit.
 */
export class Sweeper {
  private readonly index: OpenPartition;
  private readonly visits: Table<ScheduledVisit>;

  constructor(
    name: string,
    options: HostOptions,
    run: (key: string, command: (tx: Batch) => void) => Promise<void>,
  ) {
    const visit = defineJob<string>({
      name: 'visit',
      run: (_token, { key }) =>
        run(key, (tx) => {
          if (isEmpty(tx)) return tx.erase();
          tx.delete(nextVisit, '');
          tx.fence = true;
        }),
      onDone: (tx, _result, token, key) => {
        if (tx.get(this.visits, key)?.token === token) tx.delete(this.visits, key);
      },
    });
    // The names of both tables are stored, so they cannot change without a migration.
    this.visits = {
      name: 'appointments',
      deadline: {
        dueAt: ({ at }) => at,
        onDue: (tx, { token }, key) => {
          tx.put(this.visits, key, { token });
          tx.startJob(visit, key, token);
        },
      },
    };
    const tables = [this.visits] as Table<unknown>[];
    const host = createHost(
      { ...options, packings: undefined, format: 1, tables, jobs: [visit] },
      5000,
    );
    this.index = new OpenPartition(host, name, name);
    if (host.background) this.index.watch();
  }

  /**
   * Ends each batch of a pooled partition by scheduling a visit for its next deadline. A partition
   * that is left empty schedules one too, and that visit deletes it.
   */
  readonly beforeCommit = (tx: Batch): Promise<void> | undefined => {
    const { writes, events, drop } = tx.journal;
    // Erasing a partition that does not exist yet drops nothing. If that batch has an event or a
    // fence, its commit creates the partition, which then needs a visit like any other.
    const isGone = drop && (tx.seq > 1 || (events.length === 0 && !tx.fence));
    if (isGone || (writes.length + events.length === 0 && !tx.fence)) return undefined;
    const at = Math.max(isEmpty(tx) ? 0 : tx.nextDueAt, tx.now + SWEEP_DELAY_MS);
    const scheduledAt = tx.get(nextVisit, '');
    if (at >= (scheduledAt ?? Infinity)) return undefined;
    tx.put(nextVisit, '', at);
    return this.index.run((indexTx) => {
      const earlier = indexTx.get(this.visits, tx.key)?.at ?? at;
      indexTx.put(this.visits, tx.key, { at: Math.min(at, earlier), token: indexTx.newId() });
    });
  };

  finishVisits(): Promise<void> {
    return this.index.finishJobs();
  }

  close(): Promise<void> {
    return this.index.close();
  }
}
