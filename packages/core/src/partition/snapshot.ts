import { LobbyError, quote } from '../contracts/error.js';
import type { Commit, Entry, Head, Reading } from '../contracts/store.js';
import type { Snapshot } from '../records/replica.js';
import type { PartitionClient } from './partition-client.js';

export const idOf = (head: Head | undefined): string => head?.id ?? '';

/** The commits that lead from `head` toward the reading's, or `undefined` if the log cannot. */
export function pathFrom(head: Head | undefined, reading: Reading): readonly Commit[] | undefined {
  if (idOf(head) === idOf(reading.head)) return [];
  return reading.commits?.[0]?.parent === idOf(head) ? reading.commits : undefined;
}

const MAX_LOAD_ATTEMPTS = 5;

/** A partition's records as of one commit. */
export interface Loaded {
  readonly head: Head | undefined;
  readonly snapshot: Snapshot;
}

/** Reads a whole partition, starting again if its log breaks off meanwhile. */
export async function readWhole(
  name: string,
  client: Pick<PartitionClient, 'read'>,
): Promise<Loaded> {
  for (let attempt = 0; attempt < MAX_LOAD_ATTEMPTS; attempt++) {
    const loaded = await readSnapshot(client);
    if (loaded) return loaded;
  }
  throw new LobbyError(
    'STORE_UNAVAILABLE',
    `${quote(name)} could not be loaded, because its log was trimmed faster than it could be read. Keep a longer log, or try again.`,
  );
}

/**
 * Reads a whole partition while others write to it. Pages are not one instant, so the log is
 * replayed over them; that happens after every page, to keep up with a log that is being trimmed.
 * @returns `undefined` if the log broke off meanwhile.
 */
async function readSnapshot(client: Pick<PartitionClient, 'read'>): Promise<Loaded | undefined> {
  const snapshot: Snapshot = new Map();
  let page = await client.read({ kind: 'records' });
  let { head } = page;
  for (;;) {
    // Each page is at least as new as `head`, and whatever is newer in it gets replayed.
    overlay(snapshot, page.records ?? []);
    while (idOf(head) !== idOf(page.head)) {
      const reading = await client.read({ kind: 'log', afterSeq: head?.seq ?? 0 });
      const commits = pathFrom(head, reading);
      if (!commits?.length) return undefined;
      for (const commit of commits) overlay(snapshot, commit.changes);
      head = commits.at(-1)!.head;
      if (head.seq < (page.head?.seq ?? 0)) continue;
      if (!commits.some((commit) => commit.head.id === page.head?.id)) return undefined;
      break;
    }
    if (page.cursor === undefined) return { head, snapshot };
    page = await client.read({ kind: 'records', cursor: page.cursor });
  }
}

export function overlay(snapshot: Snapshot, entries: readonly Entry[]): void {
  for (const { table, key, value } of entries) {
    let values = snapshot.get(table);
    if (!values) snapshot.set(table, (values = new Map()));
    if (value === undefined) values.delete(key);
    else values.set(key, value);
  }
}

/** Whether a commit is one that a reader at `current` has already seen. */
export function isPast(head: Head, current: Head | undefined): boolean {
  return !!current && head.seq <= current.seq && head.time <= current.time;
}
