import type { RecordReader } from '../records/transaction.js';

/** A shorter JSON form, which must be an array, for objects that are written often. */
export interface Packing<T> {
  /** Returns the array, or the value itself to leave it as it is. */
  pack(value: T): unknown;
  /** Gets each stored array back. */
  unpack(packed: never): T;
  /**
   * For a record that may be large, how many changes are stored as patches before it is written whole
   * again. A number that grows with its size makes the average cost of a change constant.
   */
  maxPatches?(record: T): number;
}

/** The same for events. They get their commit's time, and the records as it left them, to refer to. */
export interface EventPacking<T> {
  pack(event: T, time: number, records: RecordReader): unknown;
  unpack(packed: never, time: number, records: RecordReader): T;
}

/** How a partition's records and events are packed. */
export interface Packings {
  /** By table. */
  readonly records: ReadonlyMap<string, Packing<unknown>>;
  /** For every event. */
  readonly events: EventPacking<unknown>;
}
