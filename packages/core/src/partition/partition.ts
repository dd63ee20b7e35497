import type { Delivery } from '../records/job-record.js';
import type { Command, Job, RecordReader } from '../records/transaction.js';
import type { Subscriber } from './subscribers.js';

/** A named set of records, with transactions, deadlines, durable jobs and process leases. */
export interface Partition {
  /**
   * Writes each record that is stored as patches whole again. Until then the store holds its earlier versions too.
   * @internal
   */
  compact(): Promise<void>;
  /** This process's replica. Outside a command or a subscriber it may be stale or uncommitted. */
  readonly records: RecordReader;
  /** What `tx.lease()` returns on this process. */
  readonly processId: string;
  /** How many of this process's commits lost to another's. */
  readonly conflicts: number;
  /** The partition's time, in epoch milliseconds. */
  now(): number;
  /** Whether a process's lease is in force, as far as the replica knows. */
  isAlive(processId: string): boolean;
  /** {@link Transaction.postponed}, as far as the replica knows. */
  postponed(dueAt: number, setAt: number): number;
  /**
   * Runs a command, and resolves once its writes are stored. A command that writes nothing or
   * throws is confirmed against the store too, so it is also the way to read.
   * @param then - Maps the result at the instant of the commit, before any event is heard.
   */
  run<Result, Mapped = Result>(
    command: Command<Result>,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped>;
  /** Runs every deadline that is due now. */
  runDeadlines(): Promise<void>;
  /** A job's pending work about one of its `subjects`, to do early. Call it inside a command. */
  pendingJobs<Payload>(job: Job<Payload>, subject: string): PendingJob<Payload>[];
  /** Adds a subscriber, and returns the function that removes it. */
  subscribe(subscriber: Subscriber): () => void;
  /** Starts to watch the store for other processes' commits. A background process always does. */
  watch(): void;
  /** Holds the process open until the returned function is called. */
  hold(): () => void;
  /** Makes a manual clock wait for work that spans several commits, unless the store is failing. */
  track(work: Promise<unknown>): void;
  /** Lets running jobs and pending calls end, hands on what it owns, and stops. */
  close(): Promise<void>;
}

/** A stored job that is not done yet. */
export interface PendingJob<Payload> {
  /** What it was started with. */
  readonly payload: Payload;
  /** The same as its run gets, so that a receiver applies only one of the two. */
  readonly delivery: Delivery;
}
