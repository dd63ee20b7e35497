import { randomBytes } from 'node:crypto';
import type { PartitionPool, Table } from '@lobby-sdk/core';
import type { Lobby } from 'lobby-sdk';
import type { Followers, Source } from '../part/follow.js';
import { activityAt, movesIn, type Activity } from '../part/lobby-activity.js';
import {
  boardOf,
  busiest,
  endSession,
  HOLDER_LENGTH,
  sessionKeys,
  sessions,
  statuses,
} from './board.js';
import type { PresenceStatus } from './friends.js';

/** In a player's profile, while they have chosen to be invisible. */
export const invisibility: Table<true> = { name: 'invisible' };

interface Connection {
  activity?: Activity;
  stopTracking?: () => void;
}

/** The players who are connected to this process, and their sessions on the presence boards. */
export class Connections {
  private readonly holder = randomBytes(HOLDER_LENGTH / 2).toString('hex');
  private readonly boards = new Map<string, { here: Map<string, Connection>; stop(): void }>();
  private readonly lobbies: { lobby: Lobby; moves: Source }[] = [];

  constructor(
    private readonly pool: PartitionPool,
    private readonly profiles: PartitionPool,
    private readonly followers: Followers,
  ) {}

  async connect(playerId: string): Promise<void> {
    const key = boardOf(playerId);
    const board = this.boards.get(key) ?? this.openBoard(key);
    if (!board.here.has(playerId)) {
      board.here.set(playerId, {});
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
    await this.pool.run(boardOf(playerId), (tx) => {
      if (sessionKeys(tx, playerId).length > 0) tx.put(statuses, playerId, status);
    });
  }

  /** Ends a player's sessions on every process. */
  async erase(playerId: string): Promise<void> {
    await this.pool.run(boardOf(playerId), (tx) => {
      const keys = sessionKeys(tx, playerId);
      if (keys.length > 0) tx.emit(playerId);
      for (const key of keys) endSession(tx, key);
    });
    await this.profiles.run(playerId, (tx) => tx.delete(invisibility, ''));
  }

  addLobby(lobby: Lobby): void {
    this.lobbies.push({ lobby, moves: movesIn(lobby) });
    for (const { here } of this.boards.values()) for (const id of here.keys()) this.track(id);
  }

  /** Closing the pool then gives up its leases, and with them the sessions. */
  close(): void {
    for (const { here } of this.boards.values()) for (const id of here.keys()) this.forget(id);
  }

  private connectionOf(playerId: string): Connection | undefined {
    return this.boards.get(boardOf(playerId))?.here.get(playerId);
  }

  /** Makes the board agree with this process, and keeps trying if the store fails. */
  private async publish(playerId: string): Promise<void> {
    const [board, key] = [boardOf(playerId), this.holder + playerId];
    try {
      const needsStatus = await this.pool.run(board, (tx) => {
        const connection = this.connectionOf(playerId);
        if (!connection) return void endSession(tx, key);
        const { activity } = connection;
        const stored = tx.get(sessions, key);
        if (!stored || stored.activity !== activity) {
          tx.put(sessions, key, { owner: tx.lease(), activity });
        }
        return !tx.get(statuses, playerId);
      });
      if (!needsStatus) return;
      // Read only once the session exists, so that a `setStatus` in between is never missed.
      const isInvisible = await this.profiles.run(playerId, (tx) => tx.get(invisibility, ''));
      await this.pool.run(board, (tx) => {
        if (!tx.get(sessions, key) || tx.get(statuses, playerId)) return;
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
    const key = boardOf(playerId);
    const board = this.boards.get(key);
    board?.here.get(playerId)?.stopTracking?.();
    if (!board?.here.delete(playerId) || board.here.size > 0) return;
    board.stop();
    this.boards.delete(key);
  }

  // A process that stalled past its lease finds its sessions gone, and puts them back.
  private openBoard(key: string): { here: Map<string, Connection>; stop(): void } {
    const here = new Map<string, Connection>();
    const stop = this.pool.subscribe(key, {
      onEvent: (erasedId) => this.forget(erasedId as string),
      onCommit: ({ changes }) => {
        for (const { table, key, value } of changes) {
          if (table !== sessions.name || value || !key.startsWith(this.holder)) continue;
          if (here.has(key.slice(HOLDER_LENGTH))) this.republish(key.slice(HOLDER_LENGTH));
        }
      },
      onLoad: (reason) => {
        if (reason) for (const playerId of here.keys()) this.republish(playerId);
      },
    });
    this.boards.set(key, { here, stop });
    return { here, stop };
  }
}
