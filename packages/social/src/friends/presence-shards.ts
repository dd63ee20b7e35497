import type { RecordReader, Table, TableIndex, Transaction } from '@lobby-sdk/core';
import type { Activity } from '../part/lobby-activity.js';
import type { Presence, PresenceStatus } from './friends.js';

/**
 * Who is online is kept in a few shared partitions, rather than in each profile. Any number of friends
 * then costs one read of each, and a process needs a lease in each instead of one for every player.
 */
const SHARDS: readonly string[] = ['0', '1', '2', '3', '4', '5', '6', '7'];

/** A presence entry's key is the id of the part that holds it, of this length, and then the player's. */
export const HOLDER_LENGTH = 12;

/** One process's connection to a player. */
export interface PresenceEntry {
  readonly owner: string;
  readonly activity?: Activity;
}

class PresenceIndex implements TableIndex<PresenceEntry> {
  readonly byPlayer = new Map<string, string[]>();

  update(
    before: PresenceEntry | undefined,
    after: PresenceEntry | undefined,
    { key }: { key: string },
  ): void {
    if (before && after) return;
    const playerId = key.slice(HOLDER_LENGTH);
    const keys = (this.byPlayer.get(playerId) ?? []).filter((other) => other !== key);
    if (after) keys.push(key);
    if (keys.length > 0) this.byPlayer.set(playerId, keys);
    else this.byPlayer.delete(playerId);
  }
}

export const presenceEntries: Table<PresenceEntry, PresenceIndex> = {
  name: 'sessions',
  index: () => new PresenceIndex(),
  owner: { of: ({ owner }) => owner, graceMs: 0, onLost: (tx, _s, key) => removeEntry(tx, key) },
};

/** By player, while they have a presence entry. Without one they are not shown yet. */
export const statuses: Table<PresenceStatus> = { name: 'statuses' };

export function shardOf(playerId: string): string {
  let hash = 0;
  for (let i = 0; i < playerId.length; i++) {
    hash = Math.imul(hash ^ playerId.charCodeAt(i), 0x9e3779b1);
  }
  return SHARDS[hash >>> 29]!;
}

export function entryKeys(records: RecordReader, playerId: string): readonly string[] {
  return records.index(presenceEntries).byPlayer.get(playerId) ?? [];
}

export function removeEntry(tx: Transaction, key: string): void {
  const playerId = key.slice(HOLDER_LENGTH);
  tx.delete(presenceEntries, key);
  if (entryKeys(tx, playerId).length === 0) tx.delete(statuses, playerId);
}

export function busiest(activities: readonly (Activity | undefined)[]): Activity | undefined {
  return activities.includes('in-match') ? 'in-match' : activities.find(Boolean);
}

/** How a player appears to their friends. */
export function shownStatus(records: RecordReader, playerId: string): Presence['status'] {
  const status = records.get(statuses, playerId);
  if (!status || status === 'invisible') return 'offline';
  const keys = entryKeys(records, playerId);
  return busiest(keys.map((key) => records.get(presenceEntries, key)!.activity)) ?? status;
}
