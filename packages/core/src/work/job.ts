import pLimit from 'p-limit';
import type { LobbyError } from '../contracts/error.js';
import type { Batch } from '../partition/batch.js';
import type { Ownership, RecordRef, Table, TableIndex } from '../records/table.js';
import type { Transaction } from '../records/transaction.js';
import type { Delivery } from './receipts.js';

// A process with this much unfinished work leaves unclaimed jobs to the others.
const MAX_WORKLOAD = 2000;
const JOB_PREFIX = '$job:';

/** Describes durable work with I/O. One process runs it; another takes over if that one dies. */
export interface JobOptions<Payload, Result = void> {
  /** Unique within the partition. */
  name: string;
  /** Does the work, at least once. A throw or a timeout is tried again after a growing pause. */
  run(payload: Payload, context: JobContext): Result | Promise<Result>;
  /** Runs in the commit that deletes the job, so exactly once. A throw counts as a failed attempt. */
  onDone?(tx: Transaction, result: Result, payload: Payload, key: string): void;
  /** Runs in the commit that deletes the job, when its last attempt has failed. A throw earns another. */
  onFail?(tx: Transaction, error: LobbyError, payload: Payload, key: string): void;
  /** What the job is about, such as player ids, so that `pendingJobs` can find it. */
  subjects?(payload: Payload): readonly string[];
  /** Words the error for a failed attempt. `cause` is absent after a timeout. */
  describeFailure?(key: string, cause: unknown): LobbyError;
  /**
   * How many may run at once on one process.
   * @defaultValue 100
   */
  concurrency?: number;
  /**
   * How long one attempt may take, from when it starts to run.
   * @defaultValue 30000
   */
  timeoutMs?: number;
  /**
   * How often to try.
   * @defaultValue for ever
   */
  attempts?: number;
}

/** Tells a running job which attempt it is, and when its work is no longer wanted. */
export interface JobContext {
  /** The key that it was started with. */
  readonly key: string;
  /** Which partition of its pool it belongs to. */
  readonly partition: string;
  /** Counts from 1. */
  readonly attempt: number;
  /** Aborted when the attempt times out, is cancelled or is taken over, or its process closes. */
  readonly signal: AbortSignal;
  /** For `tx.once` in the partition that the job writes to. */
  readonly delivery: Delivery;
}

/** A kind of job, made by {@link defineJob}. */
export interface Job<Payload> {
  /** Its pending work, for `tx.count` and `tx.get`. */
  readonly table: Table<JobRecord<Payload>>;
  /** @internal */
  readonly options: JobOptions<Payload, unknown>;
  /** @internal */
  limit(task: () => Promise<void> | void): Promise<void>;
}

/** A pending job in its table: its payload, who runs it, and how it has fared so far. */
export interface JobRecord<Payload> {
  /** What it was started with. */
  readonly payload: Payload;
  /** When it was started, in epoch milliseconds. */
  readonly createdAt: number;
  /** The commit that started it. */
  readonly seq: number;
  /** How many attempts have failed. */
  readonly failures: number;
  /** The process that is running it. */
  readonly owner?: string;
  /** When the pause after a failure ends. */
  readonly retryAt?: number;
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
        const { working, workload } = tx as Batch;
        if (working && workload < MAX_WORKLOAD) tx.put(table, key, { ...job, owner: tx.lease() });
      },
    },
    owner: jobOwnership(() => table),
  };
  return { table, options, limit: pLimit(options.concurrency ?? 100) };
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
