import { LobbyError } from '@lobby-sdk/core';
import {
  digest,
  Holds,
  inBatches,
  quote,
  type Collection,
  type Hold,
  type PoolMove,
  type Snapshot,
} from '@lobby-sdk/core/internal';
import { isInbox } from '../channels/names.js';
import { MINUTE_MS } from '../part/durations.js';
import type { ChatMessage } from './chat.js';
import type { ChatSettings } from './options.js';
import {
  messagesIn,
  nextState,
  pages,
  receiptOf,
  receipts,
  seats,
  states,
  thinPage,
  type Page,
} from './records.js';
import { Retention } from './retention.js';

/** How long a process may be silent before its players' seats are freed. */
const LEASE_MS = 30 * MINUTE_MS;

/** A player's place in a channel, as the process that has their listener holds it. */
export type Seat = Hold<readonly [key: string, playerId: string]>;

/** Every channel's records. A channel goes by its key, which is the digest of its name. */
export class ChannelStore {
  readonly holds: () => Holds<Seat['value']>;
  readonly retention: Retention;
  readonly migration: () => PoolMove;

  constructor(private readonly settings: ChatSettings) {
    const { wiring } = settings;
    this.migration = wiring.move('chat', (channel, tables) => this.migrate(channel, tables));
    this.holds = wiring.lazily(
      () =>
        new Holds(wiring.collections, {
          kind: wiring.kindOf('chat-holders'),
          leaseMs: LEASE_MS,
          undo: ([key, playerId]: Seat['value'], id) => this.vacate(key, playerId, id),
        }),
    );
    this.retention = new Retention(settings, (key) => this.logOf(key));
  }

  logOf(key: string): Collection {
    return this.settings.wiring.collection('chat-log', key);
  }

  /** A channel's records, once they are in the current format. */
  async open(channel: string): Promise<Collection> {
    await this.migration().reach(channel);
    return this.logOf(digest(channel));
  }

  async seat(channel: string, { id, value: [, playerId] }: Seat): Promise<void> {
    const { maxMembers } = this.settings;
    await (
      await this.open(channel)
    ).run((tx) => {
      const state = tx.get(states, '');
      const members = (state?.members ?? 0) + Number(tx.get(seats, playerId) === undefined);
      if (members > Math.max(maxMembers, state?.members ?? 0)) {
        const message = `${quote(channel)} already holds ${maxMembers} players. Join another channel, or raise maxMembers.`;
        throw new LobbyError('CHANNEL_FULL', message);
      }
      tx.put(states, '', nextState(state, channel, tx.now, { members, unread: undefined }));
      tx.put(seats, playerId, id, tx.now);
    });
  }

  /**
   * Frees a player's seat. Given a hold, it frees only that one's seat, and the channel waits for their return.
   * @returns Whether there was such a seat.
   */
  async vacate(key: string, playerId: string, holdId?: string): Promise<boolean> {
    const { isFreed, members } = await this.logOf(key).run((tx) => {
      const [state, seat] = [tx.get(states, ''), tx.get(seats, playerId)];
      if (!state) return { isFreed: false };
      const isFreed = seat !== undefined && seat === (holdId ?? seat);
      const members = state.members - Number(isFreed);
      const heldUntil =
        isFreed && holdId !== undefined ? tx.now + this.settings.reconnectMs : state.heldUntil;
      if (isFreed) tx.delete(seats, playerId);
      // Written even without a seat, which refuses a join under this hold that is still on its way.
      if (isFreed || holdId !== undefined)
        tx.put(
          states,
          '',
          nextState(state, state.channel, isFreed ? tx.now : state.usedAt, { members, heldUntil }),
        );
      return { isFreed, members };
    });
    if (members === 0) await this.retention.tidyNow(key);
    return isFreed;
  }

  /** What a channel holds of one player. In their own inbox, that is every message. */
  async tracesOf(
    key: string,
    playerId: string,
    isOwnInbox = false,
  ): Promise<{ joined: string[]; messages: ChatMessage[] }> {
    const log = this.logOf(key);
    const [[state, seat], stored] = await Promise.all([
      log.run((tx) => [tx.get(states, ''), tx.get(seats, playerId)] as const),
      log.all(pages),
    ]);
    if (!state) return { joined: [], messages: [] };
    const messages = stored.flatMap((page) => messagesIn(state.channel, page));
    return {
      joined: seat === undefined ? [] : [state.channel],
      messages: messages.filter(({ from }) => isOwnInbox || from === playerId),
    };
  }

  /** Deletes a player's seat and lines. */
  async erase(key: string, playerId: string): Promise<void> {
    await this.vacate(key, playerId);
    const log = this.logOf(key);
    const theirs = (await log.all(pages)).filter(({ value }) =>
      value.lines.some((line) => line?.[0] === playerId),
    );
    await inBatches(theirs, (page) =>
      log.run((tx) => thinPage(tx, page.key, ([from]) => from !== playerId, true)),
    );
  }

  // Format 1 kept a channel in a partition, with each page under the `seq` of its first line.
  private async migrate(channel: string, tables: Snapshot): Promise<void> {
    const old = tables.get('log')?.get('') as { epoch: string; heldUntil?: number } | undefined;
    if (!old) return;
    const key = digest(channel);
    const playerIds = [...(tables.get('seats')?.keys() ?? [])];
    await this.retention.tidyLater(key);
    await this.logOf(key).run((tx) => {
      if (tx.get(states, '')) return;
      const unread = isInbox(channel) && playerIds.length === 0 ? 'waiting' : undefined;
      const carried = {
        epoch: old.epoch,
        heldUntil: old.heldUntil,
        members: playerIds.length,
        unread,
      } as const;
      tx.put(
        states,
        '',
        nextState(undefined, channel, tx.now, { ...carried, oldSeatsLapseAt: tx.now + LEASE_MS }),
      );
      for (const playerId of playerIds) tx.put(seats, playerId, '', 0);
      for (const [first, page] of (tables.get('pages') ?? []) as Map<string, Page>) {
        tx.put(pages, first, page, Number(first) + page.lines.length - 1);
        for (const receipt of page.lines.map(receiptOf))
          if (receipt !== undefined) tx.put(receipts, receipt, first);
      }
    });
  }
}
