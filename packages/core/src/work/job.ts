import { JobSlots } from './job-slots.js';
import type { JobRecord } from '../records/job-record.js';
import type { RecordRef, TableIndex } from '../records/table-index.js';
import type { Job, JobOptions, Ownership, Table, Transaction } from '../records/transaction.js';

// A process with this much unfinished work leaves unclaimed jobs to the others.
const MAX_WORKLOAD = 2000;
const JOB_PREFIX = '$job:';

/** What a job table's deadline needs to know to decide whether this process claims the job. */
export interface JobTransaction extends Transaction {
  /** Whether this process takes jobs on. */
  readonly working: boolean;
  /** How many jobs it has taken on and not finished. */
  readonly workload: number;
}

/** Tells the runner which jobs changed, and finds jobs by subject. */
export class JobIndex<Payload> implements TableIndex<JobRecord<Payload>> {
  changed: RecordRef<JobRecord<Payload>>[] = [];
  readonly bySubject = new Map<string, Set<string>>();

  constructor(private readonly options: JobOptions<Payload, unknown>) {}

  update(
    before: JobRecord<Payload> | undefined,
    after: JobRecord<Payload> | undefined,
    ref: RecordRef<JobRecord<Payload>>,
  ): void {
    this.changed.push(ref);
    const { subjects } = this.options;
    if (!subjects) return;
    for (const subject of before ? subjects(before.payload) : []) {
      const keys = this.bySubject.get(subject);
      if (keys?.delete(ref.key) && keys.size === 0) this.bySubject.delete(subject);
    }
    for (const subject of after ? subjects(after.payload) : []) {
      this.bySubject.set(subject, (this.bySubject.get(subject) ?? new Set<string>()).add(ref.key));
    }
  }
}

/** Makes a kind of job. List it in `jobs` where it should run, and start it with `tx.startJob`. */
export function defineJob<Payload, Result = void>(
  options: JobOptions<Payload, Result>,
): Job<Payload> {
  const name = JOB_PREFIX + options.name;
  const table: Table<JobRecord<Payload>> = {
    name,
    index: () => new JobIndex(options),
    // A job that nobody owns is a deadline, and running that deadline claims it.
    deadline: {
      dueAt: (job) => (job.owner === undefined ? (job.retryAt ?? job.createdAt) : undefined),
      onDue(tx, job, key) {
        const { working, workload } = tx as JobTransaction;
        if (working && workload < MAX_WORKLOAD) tx.put(table, key, { ...job, owner: tx.lease() });
      },
    },
    owner: jobOwnership(() => table),
  };
  return { table, options, limit: new JobSlots(options.concurrency ?? 100).add };
}

/** Stands for a job where it is only started, counted or cancelled, and never run. */
export function jobNamed<Payload>(name: string): Pick<Job<Payload>, 'table'> {
  return { table: { name: JOB_PREFIX + name } };
}

/**
 * Describes a table that this process does not know. It may be the one that finds a lease lapsed, so
 * it must hand on the dead process's jobs even when it cannot run them.
 */
export function foreignTable(name: string): Table<unknown> {
  if (!name.startsWith(JOB_PREFIX)) return { name };
  const table: Table<JobRecord<unknown>> = { name, owner: jobOwnership(() => table) };
  return table as Table<unknown>;
}

function jobOwnership<Payload>(
  table: () => Table<JobRecord<Payload>>,
): Ownership<JobRecord<Payload>> {
  return {
    of: (job) => job.owner,
    graceMs: 0,
    onLost: (tx, job, key) => tx.put(table(), key, { ...job, owner: undefined }),
  };
}
