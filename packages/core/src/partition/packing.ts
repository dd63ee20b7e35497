import type { Commit } from '../contracts/store.js';
import type { Snapshot } from '../records/replica.js';

/** A shorter JSON form, which must be an array, for objects that are written often. */
export interface Packing<T> {
  /** Returns the array, or the value itself to leave it as it is. */
  pack(value: T, time: number): unknown;
  /** Gets each stored array back. */
  unpack(packed: never, time: number): T;
}

/** How a partition's records and events are packed. An event gets its commit's time, a record 0. */
export interface Packings {
  /** By table. */
  readonly records: ReadonlyMap<string, Packing<unknown>>;
  /** For every event. */
  readonly events: Packing<unknown>;
}

type Convert = (packing: Packing<unknown>, value: unknown, time: number) => unknown;

const pack: Convert = (packing, value, time) => packing.pack(value, time);

// A store that keeps objects hands them back as they were.
const unpack: Convert = (packing, value, time) =>
  Array.isArray(value) ? packing.unpack(value as never, time) : value;

export const packCommit = (packings: Packings, commit: Commit): Commit =>
  convertCommit(packings, commit, pack);

export const unpackCommit = (packings: Packings, commit: Commit): Commit =>
  convertCommit(packings, commit, unpack);

export function unpackSnapshot({ records }: Packings, snapshot: Snapshot): void {
  for (const [table, packing] of records) {
    snapshot
      .get(table)
      ?.forEach((value, key, values) => values.set(key, unpack(packing, value, 0)));
  }
}

function convertCommit(packings: Packings, commit: Commit, convert: Convert): Commit {
  const { parent, head, writer, drop } = commit;
  const changes = commit.changes.map((change) => {
    const { table, key, value } = change;
    const packing = value === undefined ? undefined : packings.records.get(table);
    return packing ? { table, key, value: convert(packing, value, 0) } : change;
  });
  const events = commit.events.map((event) => convert(packings.events, event, head.time));
  return { parent, head, changes, events, writer, drop };
}
