import { randomBytes } from 'node:crypto';
import { LobbyError, systemClock, type PartitionPool, type Transaction } from '@lobby-sdk/core';
import { messageOf, quote } from '@lobby-sdk/core/internal';
import type { ChannelMembers, Membership } from '../channels/membership.js';
import { hasMembership } from '../channels/names.js';
import { RETRY_MS } from '../part/durations.js';
import { ChannelFeed } from './channel-feed.js';
import type { ChatEndReason, ChatJoinOptions, ChatListener, ChatSubscription } from './chat.js';
import { hasWritten, logOf, logs, readHistory } from './log.js';
import { MuteSync } from './mute-sync.js';
import type { ChatSettings } from './options.js';
import { Profiles } from './profiles.js';
import { Receiver } from './receiver.js';
import { isSameSeat, Seating, seats, type Seat } from './seats.js';
import { SharedWatches } from './shared-watches.js';

// Polls only back up lost notifications, and at the usual rate 100,000 channels would fill a core.
const POLL_MS = 60_000;

/** This process's listeners, and the stored seats that stand for them. */
export class LocalListeners {
  readonly pool: PartitionPool;
  readonly profiles: Profiles;
  readonly muteSync: MuteSync;
  readonly seating: Seating;
  private readonly feeds: SharedWatches<ChannelFeed>;
  private joins = 0;

  constructor(
    private readonly settings: ChatSettings,
    private readonly membership: Membership,
  ) {
    this.seating = new Seating(
      randomBytes(9).toString('base64url'),
      settings,
      (channel, playerId) => this.feeds.get(channel)?.receivers.has(playerId) ?? false,
    );
    this.pool = settings.wiring.openPool(
      'chat',
      { format: 1, tables: [logs, this.seating.hosts] },
      POLL_MS,
    );
    this.profiles = new Profiles(settings, (channel, playerId) =>
      this.pool.run(channel, (tx) => !!tx.get(seats, playerId) || hasWritten(tx, playerId)),
    );
    this.muteSync = new MuteSync(settings, this.profiles);
    // A store that keeps objects is private to this process, so listeners need not hold it open.
    const holds = new SharedWatches(
      () => (settings.store.keepsObjects ? undefined : holdProcess()),
      clearInterval,
    );
    this.feeds = new SharedWatches(
      (channel) => {
        const feed = new ChannelFeed(channel, this);
        feed.unsubscribe = this.pool.subscribe(channel, feed);
        holds.acquire('');
        return feed;
      },
      (feed) => {
        feed.unsubscribe!();
        holds.release('');
      },
    );
  }

  async join(
    channel: string,
    playerId: string,
    listener: ChatListener,
    { after, epoch, onEnd }: ChatJoinOptions,
  ): Promise<ChatSubscription> {
    await this.membership.require(channel, playerId);
    const receiver = this.open(channel, playerId, listener, onEnd);
    try {
      await Promise.all([this.profiles.visit(playerId, channel), this.muteSync.ready(playerId)]);
      return await this.pool.run(
        channel,
        (tx) => {
          this.seating.take(tx, playerId, receiver.seat);
          return resume(tx, this.settings.historySize, after, epoch);
        },
        ({ log, history, missed }) => {
          this.feeds.get(channel)!.add(receiver, log, history);
          return this.subscription(channel, receiver, log.seq, log.epoch, missed);
        },
      );
    } catch (error) {
      receiver.end('closed');
      throw error;
    }
  }

  /** Frees a player's seat or, given one, only that seat. */
  async leave(channel: string, playerId: string, only?: Seat): Promise<boolean> {
    const { left, isTraceless } = await this.pool.run(channel, (tx) => {
      const isMeant = !only || isSameSeat(tx.get(seats, playerId), only);
      const left = isMeant && this.seating.vacate(tx, playerId, only !== undefined);
      return { left, isTraceless: left && !hasWritten(tx, playerId) };
    });
    this.handOver(playerId);
    // If this fails, the visit's own check clears it later.
    if (isTraceless) await this.profiles.unvisit(playerId, channel).catch(() => {});
    return left;
  }

  /** Stores what a player has sent if they have no listener here, since they may turn up elsewhere. */
  handOver(playerId: string): void {
    if (!this.muteSync.lists.get(playerId)) this.profiles.sendLimit?.save(playerId);
  }

  /** Resolves once this process's listeners have been given what a channel has stored. */
  flushed(channel: string): Promise<void> | undefined {
    return this.feeds.get(channel)?.flushed();
  }

  async membersOf(channel: string): Promise<ChannelMembers | undefined> {
    try {
      return await this.membership.membersOf(channel);
    } catch (cause) {
      this.report(`read the members of ${quote(channel)}`, cause);
      await new Promise<void>((resolve) => this.later(resolve));
      return undefined;
    }
  }

  later(task: () => void): () => void {
    return (this.settings.clock ?? systemClock).schedule(RETRY_MS, task);
  }

  report(what: string, cause: unknown): void {
    const message = `chat could not ${what}, and will try again: ${messageOf(cause)}`;
    this.settings.onError(new LobbyError('CHAT_DELAYED', message, { cause }));
  }

  async close(): Promise<void> {
    const { seating } = this;
    await Promise.all(this.feeds.entries().map(([, feed]) => feed.flushed()));
    // A seat that cannot be freed now lapses by itself.
    await Promise.allSettled(
      this.feeds.entries().map(([channel, { receivers }]) => {
        for (const receiver of receivers.values()) receiver.end('closed');
        return this.pool.run(channel, (tx) => seating.vacateHost(tx, seating.hostId));
      }),
    );
    await this.muteSync.close();
    await this.profiles.close();
    await this.pool.close();
  }

  private open(
    channel: string,
    playerId: string,
    listener: ChatListener,
    onEnd: ChatJoinOptions['onEnd'],
  ): Receiver {
    const { settings, feeds, muteSync } = this;
    const unwatch = hasMembership(channel)
      ? this.membership.watch(playerId, () => feeds.get(channel)?.review())
      : undefined;
    const muteList = muteSync.lists.acquire(playerId);
    const feed = feeds.acquire(channel);
    const seat = { host: this.seating.hostId, join: ++this.joins };
    const receiver = new Receiver(playerId, seat, listener, muteList, settings, (reason) => {
      const wasHeard = reason === 'replaced' || feed.receivers.get(playerId) === receiver;
      if (feed.receivers.get(playerId) === receiver) feed.receivers.delete(playerId);
      unwatch?.();
      feeds.release(channel);
      muteSync.lists.release(playerId);
      // After a leave its caller does this, because nothing may be written after an erasure.
      if (reason !== 'left') this.handOver(playerId);
      if (wasHeard) this.ended(channel, receiver, reason, onEnd);
    });
    return receiver;
  }

  private ended(
    channel: string,
    { playerId, seat }: Receiver,
    reason: ChatEndReason,
    onEnd: ChatJoinOptions['onEnd'],
  ): void {
    if (reason === 'removed' || reason === 'behind') {
      // If this fails, the next renewal frees the seat.
      this.leave(channel, playerId, seat).catch(() => {});
    }
    if (onEnd) onEnd(reason);
    else if (reason === 'behind') {
      const message = `the listener of ${quote(playerId)} fell too far behind ${quote(channel)}, and was taken out. Join again with "after".`;
      this.settings.onError(new LobbyError('LISTENER_BEHIND', message));
    }
  }

  private subscription(
    channel: string,
    receiver: Receiver,
    seq: number,
    epoch: string,
    missed: boolean,
  ): ChatSubscription {
    const close = async (): Promise<void> => {
      if (receiver.isEnded) return;
      receiver.end('left');
      await this.leave(channel, receiver.playerId, receiver.seat);
    };
    return { channel, seq, epoch, missed, close };
  }
}

/** An idle connection lets the process exit, although a listener is waiting on it. */
function holdProcess(): NodeJS.Timeout {
  return setInterval(() => {}, POLL_MS);
}

function resume(tx: Transaction, historySize: number, after?: number, epoch?: string) {
  const log = logOf(tx);
  if (after === undefined) return { log, history: [], missed: false };
  const isSameLog = after <= log.seq && (epoch ?? log.epoch) === log.epoch;
  const history = readHistory(tx, isSameLog ? after : 0, historySize);
  const missed = !isSameLog || after < Math.max(log.seq - historySize, log.first - 1);
  return { log, history, missed };
}
