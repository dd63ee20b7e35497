import type { Transaction } from './transaction.js';

/**
 * Describes one kind of record in a partition. Records are JSON and immutable: to change one, put
 * a new object. A table with an `index`, `deadline` or `owner` must be listed when the partition is
 * opened.
 */
export interface Table<T, Index extends TableIndex<T> = TableIndex<T>> {
  /** Unique within the partition. Names that start with `$` are reserved. */
  readonly name: string;
  /** Makes an empty index, which then sees every change: local, remote and undone. */
  index?(): Index;
  /** Makes records act at a time, on whichever process gets there first. */
  readonly deadline?: Deadline<T>;
  /** Ties records to the life of a process. */
  readonly owner?: Ownership<T>;
}

/** State derived from a table. Changes within one commit arrive in any order. */
export interface TableIndex<T> {
  /** `before` is absent for a new record and `after` for a deleted one. Must not throw. */
  update(before: T | undefined, after: T | undefined, ref: RecordRef<T>): void;
}

/** A handle that always shows a record's current value, for an index to keep. */
export interface RecordRef<T> {
  /** The record's key. */
  readonly key: string;
  /** Absent once it is deleted. */
  readonly value: T | undefined;
}

/** When and how a table's records fall due. */
export interface Deadline<T> {
  /** Epoch milliseconds, or `undefined` for never. */
  dueAt(record: T, key: string): number | undefined;
  /** When the countdown began. Given this, store outages since then do not count against it. */
  setAt?(record: T, key: string): number;
  /** Whether the process stays open for this record, while it is the table's next to fall due. */
  holdsProcess?(record: T): boolean;
  /** Should delete the record or move its deadline. If it writes nothing, it runs again in a second. */
  onDue(tx: Transaction, record: T, key: string): void;
}

/** What becomes of a table's records when the process that owns them dies, stalls or closes. */
export interface Ownership<T> {
  /** The value of `tx.lease()` that the record holds, if any. */
  of(record: T): string | undefined;
  /** How long after its lease lapses the process may still come back. */
  readonly graceMs: number;
  /** Must delete the record or take its owner away. */
  onLost(tx: Transaction, record: T, key: string): void;
}

/** Read access to a partition's records. */
export interface RecordReader {
  /** The record, or `undefined`. Never change it. */
  get<T>(table: Table<T>, key: string): T | undefined;
  /** How many records the table holds, in constant time. */
  count<T>(table: Table<T>): number;
  /** Every key and record, in an order that differs between processes. */
  entries<T>(table: Table<T>): IterableIterator<[key: string, record: T]>;
  /** The table's index. */
  index<T, Index extends TableIndex<T>>(table: Table<T, Index>): Index;
  /** The record whose deadline is nearest. */
  nextDue<T>(table: Table<T>): RecordRef<T> | undefined;
}
