import type { Job } from '../work/job.js';
import type { Delivery } from '../work/receipts.js';
import type { RecordReader, Table } from './table.js';

/**
 * What a command reads and writes. Its writes are committed together or not at all, and are undone
 * if it throws. It is valid only while the command runs.
 */
export interface Transaction extends RecordReader {
  /** Which partition of its pool this is. */
  readonly key: string;
  /** The partition's time in epoch milliseconds. It never runs backwards, on any process. */
  readonly now: number;
  /** Stores a record. Nobody may change the object afterwards. */
  put<T>(table: Table<T>, key: string, record: T): void;
  /** Deletes a record, if it exists. */
  delete<T>(table: Table<T>, key: string): void;
  /** Adds JSON that subscribers on every process hear, in order, once it is committed. */
  emit(event: unknown): void;
  /** An id that is unique for ever. It is no secret: the next can be guessed from it. */
  newId(): string;
  /** A number in [0, 1), unpredictable unless the partition was given a `random`. */
  random(): number;
  /** This process's id, for an owned record to hold. The lease is renewed while any record does. */
  lease(): string;
  /** Whether a process's lease is in force. */
  isAlive(processId: string): boolean;
  /** Whether a deadline has passed, not counting store outages since `setAt`. */
  hasPassed(dueAt: number, setAt: number): boolean;
  /** When a countdown from `setAt` ends, once the outages since then are added to it. */
  postponed(dueAt: number, setAt: number): number;
  /**
   * Whether, since that time, the store was away for over a minute or no process was running. Blame
   * nobody for missing a deadline that was set before then.
   */
  wasInterrupted(since: number): boolean;
  /** Stores work to run after the commit, at least once. It replaces a job with the same key. */
  startJob<Payload>(job: Job<Payload>, key: string, payload: Payload): void;
  /** Deletes a job, and aborts its signal if it is running. */
  cancelJob<Payload>(job: Job<Payload>, key: string): void;
  /** Records a delivery from another partition's job. `false` means that it was applied before. */
  once(delivery: Delivery): boolean;
  /** Deletes every record, and with them the partition's head and log. */
  erase(): void;
}

/**
 * A synchronous function with no I/O and no side effect outside `tx`. It runs again when another
 * process commits first, and only its last run counts.
 */
export type Command<Result> = (tx: Transaction) => Result;
