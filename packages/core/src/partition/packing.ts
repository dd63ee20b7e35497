/** A shorter JSON form, which must be an array, for objects that are written often. */
export interface Packing<T> {
  /** Returns the array, or the value itself to leave it as it is. */
  pack(value: T, time: number): unknown;
  /** Gets each stored array back. */
  unpack(packed: never, time: number): T;
  /**
   * For a record that may be large, how many changes are stored as patches before it is written whole
   * again. A number that grows with its size makes the average cost of a change constant.
   */
  maxPatches?(record: T): number;
}

/** How a partition's records and events are packed. An event gets its commit's time, a record 0. */
export interface Packings {
  /** By table. */
  readonly records: ReadonlyMap<string, Packing<unknown>>;
  /** For every event. */
  readonly events: Packing<unknown>;
}
