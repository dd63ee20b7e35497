import type { Json, Match, Room, Ticket } from '@lobby-sdk/core';
import { copyJson } from '@lobby-sdk/core/internal';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { isLater } from '../matches/history.js';
import { awaitsLaunch } from '../matches/launch.js';
import { toMatch, type MatchedRoom } from '../matches/match.js';
import { isRoom, ticketIn, toRoom } from '../rooms/room.js';
import { stageViewOf } from '../stage-runner/runner.js';
import type { StageView } from '../stage-runner/stage.js';
import { toTicket, type RemovalReason } from './ticket.js';

/** Where a player is on their way through the lobby. Send clients only its `publicView`. */
export interface Location<Data = unknown> {
  /**
   * `queued` has no seat, `seated` waits for its room to fill, `stage` is between a full room and
   * its match, and `loading` waits for the launch. `post-match` and `removed` last for `historyMs`.
   */
  state: 'queued' | 'seated' | 'stage' | 'loading' | 'in-match' | 'post-match' | 'removed';
  /** Their ticket, while they are in the lobby. */
  ticket?: Ticket<Data>;
  /** Their room, while they have a seat. */
  room?: Room<Data>;
  /** Their match, from its first stage until after it ends. `match.connection` says how to get in. */
  match?: Match<Data>;
  /** The stage under way, as this player may see it. */
  stage?: StageView;
  /** Why they were removed. */
  reason?: RemovalReason;
  /** When their grace time ends, if they are disconnected. In epoch milliseconds. */
  disconnectedUntil?: number;
  /** What plugins have to tell this player, by the plugin's name. */
  plugins?: Record<string, Json>;
}

export function locate(tx: LobbyTransaction, playerId: string): Location | undefined {
  const location = findPresent(tx, playerId) ?? findPast(tx, playerId);
  if (!location) return undefined;
  for (const parts of tx.extensions) parts.onLocate?.(tx.base, playerId, location);
  return location.plugins ? { ...location, plugins: copyJson(location.plugins) } : location;
}

function findPresent(tx: LobbyTransaction, playerId: string): Location | undefined {
  const holder = tx.placeOf(playerId);
  if (!holder) return undefined;
  const disconnect = tx.base.get(tx.tables.disconnects, playerId);
  const grace = disconnect && {
    disconnectedUntil: tx.base.postponed(disconnect.until, disconnect.at),
  };
  if (!isRoom(holder)) return { state: 'queued', ticket: toTicket(holder), ...grace };

  const seat = { ticket: toTicket(ticketIn(holder, playerId)), room: toRoom(holder), ...grace };
  if (!holder.match) return { state: 'seated', ...seat };
  const match = toMatch(holder as MatchedRoom);
  if (holder.state === 'full') {
    return {
      state: 'stage',
      ...seat,
      match,
      stage: stageViewOf(tx, holder as MatchedRoom, playerId),
    };
  }
  const isLoading = awaitsLaunch(tx, holder as MatchedRoom);
  return { state: isLoading ? 'loading' : 'in-match', ...seat, match };
}

function findPast(tx: LobbyTransaction, playerId: string): Location | undefined {
  const played = lastPlayed(tx, playerId);
  if (played) return { state: 'post-match', match: toMatch(played) };
  const removal = tx.base.get(tx.tables.removals, playerId);
  return removal && { state: 'removed', reason: removal.reason };
}

/** The last match of a player who is not in the lobby, unless they have been removed since. */
export function lastPlayed(
  { base, tables }: LobbyTransaction,
  playerId: string,
): MatchedRoom | undefined {
  // A new ticket clears a removal, so one that is still here is the later of the two.
  if (base.get(tables.removals, playerId)) return undefined;
  const ended = base.index(tables.ended).lastMatchOf(playerId);
  const released = base.index(tables.released).lastMatchOf(playerId);
  return released && (!ended || isLater(released, ended)) ? released : ended;
}
