import { randomBytes } from 'node:crypto';
import type { PartitionPool, Table } from '@lobby-sdk/core';
import type { Lobby } from 'lobby-sdk';
import type { Followers, Source } from '../part/follow.js';
import { activityAt, movesIn, type Activity } from '../part/lobby-activity.js';
import {
  shardOf,
  busiest,
  removeEntry,
  HOLDER_LENGTH,
  entryKeys,
  presenceEntries,
  statuses,
} from './presence-shards.js';
import type { PresenceStatus } from './friends.js';

/** In a player's profile, while they have chosen to be invisible. */
export const invisibility: Table<true> = { name: 'invisible' };

interface Connection {
  activity?: Activity;
  stopTracking?: () => void;
}

/** The players who are connected to this process, and their entries in the presence shards. */
export class Connections {
  private readonly holder = randomBytes(HOLDER_LENGTH / 2).toString('hex');
  private readonly shards = new Map<string, { here: Map<string, Connection>; stop(): void }>();
  private readonly lobbies: { lobby: Lobby; moves: Source }[] = [];

  constructor(
    private readonly pool: PartitionPool,
    private readonly profiles: PartitionPool,
    private readonly followers: Followers,
  ) {}

  async connect(playerId: string): Promise<void> {
    const key = shardOf(playerId);
    const shard = this.shards.get(key) ?? this.openShard(key);
    if (!shard.here.has(playerId)) {
      shard.here.set(playerId, {});
      this.track(playerId);
    }
    await this.publish(playerId);
  }

  disconnect(playerId: string): Promise<void> {
    this.forget(playerId);
    return this.publish(playerId);
  }

  async setStatus(playerId: string, status: PresenceStatus): Promise<void> {
    await this.profiles.run(playerId, (tx) => {
      if (status === 'invisible') tx.put(invisibility, '', true);
      else tx.delete(invisibility, '');
    });
    await this.pool.run(shardOf(playerId), (tx) => {
      if (entryKeys(tx, playerId).length > 0) tx.put(statuses, playerId, status);
    });
  }

  /** Ends a player's presence entries on every process. */
  async erase(playerId: string): Promise<void> {
    await this.pool.run(shardOf(playerId), (tx) => {
      const keys = entryKeys(tx, playerId);
      if (keys.length > 0) tx.emit(playerId);
      for (const key of keys) removeEntry(tx, key);
    });
    await this.profiles.run(playerId, (tx) => tx.delete(invisibility, ''));
  }

  addLobby(lobby: Lobby): void {
    this.lobbies.push({ lobby, moves: movesIn(lobby) });
    for (const { here } of this.shards.values()) for (const id of here.keys()) this.track(id);
  }

  /** Closing the pool then gives up its leases, and with them the presence entries. */
  close(): void {
    for (const { here } of this.shards.values()) for (const id of here.keys()) this.forget(id);
  }

  private connectionOf(playerId: string): Connection | undefined {
    return this.shards.get(shardOf(playerId))?.here.get(playerId);
  }

  /** Makes the shard agree with this process, and keeps trying if the store fails. */
  private async publish(playerId: string): Promise<void> {
    const [shard, key] = [shardOf(playerId), this.holder + playerId];
    try {
      const needsStatus = await this.pool.run(shard, (tx) => {
        const connection = this.connectionOf(playerId);
        if (!connection) return void removeEntry(tx, key);
        const { activity } = connection;
        const stored = tx.get(presenceEntries, key);
        if (!stored || stored.activity !== activity) {
          tx.put(presenceEntries, key, { owner: tx.lease(), activity });
        }
        return !tx.get(statuses, playerId);
      });
      if (!needsStatus) return;
      // Read only once the presence entry exists, so that a `setStatus` in between is never missed.
      const isInvisible = await this.profiles.run(playerId, (tx) => tx.get(invisibility, ''));
      await this.pool.run(shard, (tx) => {
        if (!tx.get(presenceEntries, key) || tx.get(statuses, playerId)) return;
        tx.put(statuses, playerId, isInvisible ? 'invisible' : 'online');
      });
    } catch (error) {
      this.followers.retry(error, () => this.republish(playerId));
      throw error;
    }
  }

  private republish(playerId: string): void {
    this.publish(playerId).catch(() => {});
  }

  private track(playerId: string): void {
    if (this.lobbies.length === 0) return;
    const connection = this.connectionOf(playerId)!;
    connection.stopTracking?.();
    connection.stopTracking = this.followers.follow(
      async (depend) => {
        const asked = this.lobbies.map(async ({ lobby, moves }) => {
          try {
            depend(moves, playerId);
            return activityAt(await lobby.locate(playerId));
          } catch (error) {
            if ((error as { code?: string }).code !== 'CLOSED') throw error;
          }
        });
        return busiest(await Promise.all(asked));
      },
      (activity) => {
        if (activity === connection.activity) return;
        connection.activity = activity;
        this.republish(playerId);
      },
    );
  }

  private forget(playerId: string): void {
    const key = shardOf(playerId);
    const shard = this.shards.get(key);
    shard?.here.get(playerId)?.stopTracking?.();
    if (!shard?.here.delete(playerId) || shard.here.size > 0) return;
    shard.stop();
    this.shards.delete(key);
  }

  // A process that stalled past its lease finds its presence entries gone, and puts them back.
  private openShard(key: string): { here: Map<string, Connection>; stop(): void } {
    const here = new Map<string, Connection>();
    const stop = this.pool.subscribe(key, {
      onEvent: (erasedId) => this.forget(erasedId as string),
      onCommit: ({ changes }) => {
        for (const { table, key, value } of changes) {
          if (table !== presenceEntries.name || value || !key.startsWith(this.holder)) continue;
          if (here.has(key.slice(HOLDER_LENGTH))) this.republish(key.slice(HOLDER_LENGTH));
        }
      },
      onLoad: (reason) => {
        if (reason) for (const playerId of here.keys()) this.republish(playerId);
      },
    });
    this.shards.set(key, { here, stop });
    return { here, stop };
  }
}
