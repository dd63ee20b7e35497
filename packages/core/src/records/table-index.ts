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
