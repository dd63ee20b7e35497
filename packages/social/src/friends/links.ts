import { LobbyError, quote, type Table, type Transaction } from '@lobby-sdk/core';
import { blockedError } from '../part/blocks.js';
import { MINUTE_MS } from '../part/durations.js';
import { Memo } from '../part/memo.js';
import type { FriendList } from './friends.js';

/** A copy that took longer than this to arrive is read again. */
export const IN_TRANSIT_MS = 5 * MINUTE_MS;

/** What is between two players. Both profiles hold it, under the other's id. */
export interface Link {
  /** When it last changed. It rises with every change, so it also orders the copies. */
  readonly at: number;
  readonly state: 'requested' | 'friends' | 'ended';
  /** Who asked, while it is `requested`. */
  readonly by?: string;
}

/** The limit that a link counts against, for one of its two players. */
export type Slot = 'friends' | 'incoming';

export interface LinkLimits {
  readonly maxFriends: number;
  readonly maxRequests: number;
  readonly maxBlocked: number;
}

// An ended link outlives any copy in transit, which could otherwise bring a friendship back.
export const links: Table<Link, Memo<Link, [string, Link][]>> = {
  name: 'links',
  index: () => new Memo(),
  deadline: {
    dueAt: ({ state, at }) => (state === 'ended' ? at + 2 * IN_TRANSIT_MS : undefined),
    onDue: (tx, _link, otherId) => tx.delete(links, otherId),
  },
};

/** When each was blocked. Only the blocker's profile knows. */
export const blocks: Table<number> = { name: 'blocks' };

/** Space kept for a link that the other profile is deciding on, so that limits hold in a race. */
export const holds: Table<{ readonly slot: Slot; readonly until: number }> = { name: 'holds' };

export function liveLink(tx: Transaction, otherId: string): Link | undefined {
  const link = tx.get(links, otherId);
  return link?.state === 'ended' ? undefined : link;
}

export function slotOf(link: Link | undefined, playerId: string): Slot | undefined {
  if (!link || link.state === 'ended') return undefined;
  return link.state === 'requested' && link.by !== playerId ? 'incoming' : 'friends';
}

/** Throws unless this profile can take a link to `otherId` in `slot`. */
export function requireSpace(
  tx: Transaction,
  otherId: string,
  slot: Slot,
  limits: LinkLimits,
): void {
  if (tx.get(blocks, otherId) !== undefined) {
    throw slot === 'incoming' ? blockedError(otherId, tx.key) : blockedError(tx.key, otherId);
  }
  const held = slotOf(tx.get(links, otherId), tx.key);
  const limit = slot === 'friends' ? limits.maxFriends : limits.maxRequests;
  if (held === slot || held === 'friends' || tx.count(links) + tx.count(holds) < limit) return;

  let taken = 0;
  for (const [, link] of tx.entries(links)) if (slotOf(link, tx.key) === slot) taken++;
  for (const [id, hold] of tx.entries(holds)) {
    const isCounted = id === otherId || slotOf(tx.get(links, id), tx.key) === slot;
    if (hold.slot === slot && hold.until > tx.now && !isCounted) taken++;
  }
  if (taken < limit) return;
  throw slot === 'friends'
    ? new LobbyError(
        'TOO_MANY_FRIENDS',
        `${quote(tx.key)} already has ${limit} friends and sent requests. Remove one first.`,
      )
    : new LobbyError(
        'TOO_MANY_REQUESTS',
        `${quote(tx.key)} already has ${limit} requests to answer. Try again later.`,
      );
}

function liveLinks(tx: Transaction): [string, Link][] {
  return tx.index(links).get(() => {
    const live = [...tx.entries(links)].filter(([, { state }]) => state !== 'ended');
    return oldestFirst(live, ({ at }) => at);
  });
}

export function listOf(tx: Transaction): FriendList {
  const list: FriendList = { friends: [], incoming: [], outgoing: [], blocked: [] };
  for (const [id, { state, by }] of liveLinks(tx)) {
    if (tx.get(blocks, id) !== undefined) continue;
    list[state === 'friends' ? 'friends' : by === id ? 'incoming' : 'outgoing'].push(id);
  }
  list.blocked = oldestFirst(tx.entries(blocks), (at) => at).map(([id]) => id);
  return list;
}

/** Ties go by id, so that every process gives the same order. */
export function oldestFirst<T>(
  entries: Iterable<[string, T]>,
  timeOf: (record: T) => number,
): [string, T][] {
  return [...entries].sort((a, b) => timeOf(a[1]) - timeOf(b[1]) || (a[0] < b[0] ? -1 : 1));
}
