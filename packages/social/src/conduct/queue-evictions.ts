import type { LobbyError, PartitionPool, Table } from '@lobby-sdk/core';
import type { AwaitedJobs, StartJob } from '@lobby-sdk/core/internal';
import type { PluginContext } from 'lobby-sdk';
import { DAY_MS, MINUTE_MS } from '../part/durations.js';
import { keysOf } from '../part/keys.js';
import type { PlayerDataHolder } from '../part/part.js';
import type { Wiring } from '../part/wiring.js';
import { isBan, obstacleIn, playerKey, playerOf, recordOf } from './record.js';

const KEY = 'barred';
/** How long a ticket that was admitted before a ban may still be on its way into the lobby. */
const ARRIVAL_MS = MINUTE_MS;
const ARRIVALS = ['ticket:queued', 'ticket:seated', 'match:cancelled'] as const;

/**
 * In one shared partition, by player: until when a ticket of theirs may turn up. Only a match that
 * they were in can bring one back, so even a permanent ban is listed for no more than a day.
 */
export const barred: Table<number> = {
  name: 'barred',
  deadline: { dueAt: (until) => until, onDue: (tx, _until, id) => tx.delete(barred, id) },
};

/**
 * In a lobby's partition, by player: until when the lobby itself keeps them out. That stops what `admit`
 * cannot: a ticket that was admitted just before the ban, and the requeue of their match.
 */
export const justBanned: Table<number> = {
  name: 'conduct:banned.v1',
  deadline: { dueAt: (until) => until, onDue: (tx, _until, id) => tx.delete(justBanned, id) },
};

/**
 * Ends the waiting tickets of players who may no longer queue and, after a ban, their stage and posts. The process that gives a penalty may
 * not have their lobby, so it lists them where every process that has one is watching.
 */
export class QueueEvictions {
  /** Starts in the player's partition, with the penalty. */
  readonly bar: StartJob<{ until?: number }>;
  readonly lobbies = new Set<PluginContext>();

  constructor(
    awaitedJobs: AwaitedJobs,
    private readonly pool: () => PartitionPool,

    private readonly wiring: Wiring,
  ) {
    this.bar = awaitedJobs.define('bar', async ({ until = Infinity }, partition) => {
      const playerId = playerOf(partition);
      await pool().run(KEY, (tx) => {
        const listedUntil = Math.max(until, tx.get(barred, playerId) ?? 0);
        tx.put(barred, playerId, Math.min(listedUntil, tx.now + DAY_MS));
        tx.emit(playerId);
      });
      await Promise.all([
        this.takeDownPosts(playerId),
        ...Array.from(this.lobbies, (lobby) => this.expel(lobby, [playerId], true)),
      ]);
    });
  }

  /** Keeps barred players out of a lobby's queue, until the result is called. */
  guard(context: PluginContext): () => void {
    const { lobby } = context;
    let listed = new Set<string>();
    const expel = (playerIds: string[]): void => {
      void this.expel(context, playerIds);
      for (const id of playerIds) void this.takeDownPosts(id);
    };

    const relist = (playerIds: string[]): void => {
      listed = new Set(playerIds);
      expel(playerIds);
    };
    const reload = (): void =>
      void this.insist(() => this.pool().run(KEY, (tx) => keysOf(tx, barred), relist));
    const stops = [
      this.pool().subscribe(KEY, {
        onEvent(playerId) {
          listed.add(playerId as string);
          expel([playerId as string]);
        },
        onCommit({ changes, drop }) {
          if (drop) listed.clear();
          for (const { table, key, value } of changes) {
            if (table === barred.name && value === undefined) listed.delete(key);
          }
        },
        onLoad: (reason) => void (reason && reload()),
      }),
      // A ticket that was let in just before the penalty, or whose match was cancelled.
      ...ARRIVALS.map((event) =>
        lobby.on(event, ({ players }) =>
          expel(players.map(({ id }) => id).filter((id) => listed.has(id))),
        ),
      ),
      lobby.on('resync', reload),
    ];
    this.lobbies.add(context);
    reload();
    return () => {
      this.lobbies.delete(context);
      for (const stop of stops) stop();
    };
  }

  erase(playerId: string): Promise<void> {
    return this.pool().run(KEY, (tx) => tx.delete(barred, playerId));
  }

  // The list only says whom to look at: the penalty may have been lifted since.
  private expel(
    { run, commands, lobby }: PluginContext,
    playerIds: string[],
    mayBeArriving = false,
  ): Promise<void> | void {
    if (playerIds.length === 0) return;
    return this.insist(async () => {
      const present = mayBeArriving
        ? playerIds
        : await run((tx) =>
            playerIds.filter((id) => commands.has(tx, id) || tx.get(justBanned, id)),
          );
      const leaves = present.map(async (playerId) => {
        const record = await this.pool().run(playerKey(playerId), recordOf);
        const obstacle = obstacleIn(record, 'queue-cooldown');
        const ban = obstacle && isBan(obstacle) ? obstacle : undefined;
        await run((tx) => {
          tx.delete(justBanned, playerId);
          if (!ban) return;
          const { isPlaying } = commands.playerStatus(tx, playerId);
          const keptMs = isPlaying ? DAY_MS : ARRIVAL_MS;
          tx.put(justBanned, playerId, Math.min(ban.until ?? Infinity, tx.now + keptMs));
          if (!isPlaying) commands.remove(tx, playerId, { reason: 'banned' });
        });
        if (ban || !obstacle) return;
        const { ticket, match } = (await lobby.locate(playerId)) ?? {};
        if (ticket && !match) await lobby.leave(playerId, { ticketId: ticket.id, ifWaiting: true });
      });
      await Promise.all(leaves);
    });
  }

  private takeDownPosts(playerId: string): Promise<void> | void {
    const finders = this.wiring.findAll<PlayerDataHolder>('finder');
    if (finders.length === 0) return;
    return this.insist(async () => {
      const record = await this.pool().run(playerKey(playerId), recordOf);
      // A finder holds nothing of a player but their post and applications.
      if (record.penalties.some(({ penalty }) => isBan(penalty)))
        await Promise.all(finders.map((finder) => finder.erasePlayer(playerId)));
    });
  }

  /** Resolves after the first attempt. If that failed, others follow in the background. */
  private insist(work: () => Promise<void>): Promise<void> {
    return this.wiring.watches.insist(() =>
      work().catch((error: LobbyError) => {
        if (error.code !== 'MATCH_IN_PROGRESS') throw error;
      }),
    );
  }
}
