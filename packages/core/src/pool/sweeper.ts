import type { Batch } from '../partition/batch.js';
import { createHost, type HostOptions } from '../partition/host.js';
import { OpenPartition } from '../partition/open-partition.js';
import type { Table } from '../records/table.js';
import { defineJob } from '../work/job.js';
import { outages } from '../work/outages.js';

/** Work that is due sooner than this is left to the process that made it, unless that one dies. */
export const SWEEP_DELAY_MS = 10_000;

/** In the sweeper's own partition: when to visit another. `at` is absent during the visit. */
interface Appointment {
  readonly at?: number;
  readonly token: string;
}

/** In a pooled partition: the time of the appointment that covers its pending work. */
const booked: Table<number> = { name: '$booked' };

/** Whether a partition holds nothing but its appointment, and outages that now delay nothing. */
export function isEmpty(tx: Batch): boolean {
  return tx.size === tx.count(booked) + tx.count(outages);
}

/**
 * Finds work in partitions that nobody has loaded. A partition books a visit before it commits a
 * deadline, and a visit always commits, so a booking can never be used up ahead of its work.
 */
export class Sweeper {
  private readonly book: OpenPartition;
  private readonly appointments: Table<Appointment>;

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
          tx.delete(booked, '');
          tx.fence = true;
        }),
      onDone: (tx, _result, token, key) => {
        if (tx.get(this.appointments, key)?.token === token) tx.delete(this.appointments, key);
      },
    });
    this.appointments = {
      name: 'appointments',
      deadline: {
        dueAt: ({ at }) => at,
        onDue: (tx, { token }, key) => {
          tx.put(this.appointments, key, { token });
          tx.startJob(visit, key, token);
        },
      },
    };
    const tables = [this.appointments] as Table<unknown>[];
    const host = createHost(
      { ...options, packings: undefined, format: 1, tables, jobs: [visit] },
      5000,
    );
    this.book = new OpenPartition(host, name, name);
    if (host.background) this.book.watch();
  }

  /** Ends each batch of a pooled partition. An empty one books a visit too, to be deleted. */
  readonly conclude = (tx: Batch): Promise<void> | undefined => {
    const { writes, events, drop } = tx.journal;
    // With no head to drop, a fence or an event makes one, which needs its visit like any other.
    const isGone = drop && (tx.seq > 1 || (events.length === 0 && !tx.fence));
    if (isGone || (writes.length + events.length === 0 && !tx.fence)) return undefined;
    const at = Math.max(isEmpty(tx) ? 0 : tx.nextDueAt, tx.now + SWEEP_DELAY_MS);
    const bookedAt = tx.get(booked, '');
    if (at >= (bookedAt ?? Infinity)) return undefined;
    tx.put(booked, '', at);
    return this.book.run((book) => {
      const earlier = book.get(this.appointments, tx.key)?.at ?? at;
      book.put(this.appointments, tx.key, { at: Math.min(at, earlier), token: book.newId() });
    });
  };

  finishVisits(): Promise<void> {
    return this.book.finishJobs();
  }

  close(): Promise<void> {
    return this.book.close();
  }
}
