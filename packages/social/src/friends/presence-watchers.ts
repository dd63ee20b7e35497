import type { PartitionPool, RecordReader } from '@lobby-sdk/core';
import type { Followers } from '../part/follow.js';
import {
  shardOf,
  HOLDER_LENGTH,
  presenceEntries,
  shownStatus,
  statuses,
} from './presence-shards.js';
import type { Presence } from './friends.js';

type Status = Presence['status'];

interface PresenceWatcher {
  /** What it was last told of each friend. */
  readonly known: Map<string, Status>;
  readonly listener: (presence: Presence) => unknown;
}

/** Reads presence, and pushes its changes to those who watch on this process. */
export class PresenceWatchers {
  private readonly shards = new Map<
    string,
    { of: Map<string, Set<PresenceWatcher>>; stop(): void }
  >();

  constructor(
    private readonly pool: PartitionPool,
    private readonly followers: Followers,
  ) {}

  async read(playerIds: readonly string[]): Promise<Presence[]> {
    const found = new Map<string, Status>();
    await this.look(playerIds, (playerId, status) => found.set(playerId, status));
    return playerIds.map((playerId) => ({ playerId, status: found.get(playerId)! }));
  }

  /** @returns The function that sets whom the listener hears of. */
  add(
    listener: PresenceWatcher['listener'],
  ): (friendIds: readonly string[], silently?: true) => void {
    const watcher: PresenceWatcher = { known: new Map(), listener };
    const { known } = watcher;
    return (friendIds, silently) => {
      const kept = new Set(friendIds);
      const added = friendIds.filter((id) => !known.has(id));
      const removed = [...known].filter(([id]) => !kept.has(id));
      for (const id of added) this.watchFriend(watcher, id);
      for (const [id] of removed) this.unwatchFriend(watcher, id);
      this.refresh(added);
      for (const [playerId, last] of silently ? [] : removed) {
        if (last !== 'offline') this.followers.tell(listener, { playerId, status: 'offline' });
      }
    };
  }

  /** Asks each shard once. `each` runs at the instant of the read, before any later change. */
  private async look(ids: readonly string[], each: (id: string, status: Status) => void) {
    const byShard = new Map<string, string[]>();
    for (const id of ids) {
      const key = shardOf(id);
      (byShard.get(key) ?? byShard.set(key, []).get(key)!).push(id);
    }
    const reads = Array.from(byShard, ([key, ids]) =>
      this.pool.run(
        key,
        (tx) => ids.map((id) => shownStatus(tx, id)),
        (found) => found.forEach((status, i) => each(ids[i]!, status)),
      ),
    );
    await Promise.all(reads);
  }

  private refresh(playerIds: readonly string[]): void {
    this.look(playerIds, (id, status) => this.announce(id, status)).catch((error: unknown) =>
      this.followers.retry(error, () => this.refresh(playerIds)),
    );
  }

  private announce(playerId: string, status: Status): void {
    for (const { known, listener } of this.shards.get(shardOf(playerId))?.of.get(playerId) ?? []) {
      if (known.get(playerId) === status) continue;
      known.set(playerId, status);
      this.followers.tell(listener, { playerId, status });
    }
  }

  private watchFriend(watcher: PresenceWatcher, playerId: string): void {
    const key = shardOf(playerId);
    const { of } = this.shards.get(key) ?? this.openShard(key);
    of.set(playerId, (of.get(playerId) ?? new Set<PresenceWatcher>()).add(watcher));
    watcher.known.set(playerId, 'offline');
  }

  private unwatchFriend(watcher: PresenceWatcher, playerId: string): void {
    const key = shardOf(playerId);
    const { of, stop } = this.shards.get(key)!;
    const watchers = of.get(playerId)!;
    watcher.known.delete(playerId);
    if (watchers.delete(watcher) && watchers.size === 0) of.delete(playerId);
    if (of.size === 0 && this.shards.delete(key)) stop();
  }

  private openShard(key: string): { of: Map<string, Set<PresenceWatcher>>; stop(): void } {
    const of = new Map<string, Set<PresenceWatcher>>();
    const check = (records: RecordReader, playerId: string): void => {
      if (of.has(playerId)) this.announce(playerId, shownStatus(records, playerId));
    };
    const stop = this.pool.subscribe(key, {
      onCommit({ changes, drop }, records) {
        if (drop) for (const playerId of of.keys()) check(records, playerId);
        for (const { table, key } of changes) {
          if (table === statuses.name) check(records, key);
          else if (table === presenceEntries.name) check(records, key.slice(HOLDER_LENGTH));
        }
      },
      onLoad(_reason, records) {
        for (const playerId of of.keys()) check(records, playerId);
      },
    });
    this.shards.set(key, { of, stop });
    return { of, stop };
  }
}
