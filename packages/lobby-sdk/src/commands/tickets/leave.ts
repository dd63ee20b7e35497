import { LobbyError } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { MatchedRoom } from '../../model/matches/match.js';
import { isRoom, ticketIn } from '../../model/rooms/room.js';
import type { RemovalReason } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { leaveMatch, leaveReleased } from '../matches/abandon.js';
import { vacateSeats } from '../rooms/seats.js';
import { dodge } from '../stages/dodge.js';
import { removeQueued } from './removal.js';

/** Takes a player's ticket out of the lobby. Returns false if they hold none. */
export function leave(
  tx: LobbyTransaction,
  playerId: string,
  { ticketId, ifWaiting }: LeaveOptions = {},
): boolean {
  const holder = tx.placeOf(playerId);
  if (!holder) return false;
  const ticket = isRoom(holder) ? ticketIn(holder, playerId) : holder;
  if (ticketId !== undefined && ticket.id !== ticketId) return false;
  if (ifWaiting && isRoom(holder) && holder.match) return false;
  if (isRoom(holder) && holder.state === 'in-progress' && !holder.match!.dropIn) {
    const matchId = holder.match!.id;
    throw new LobbyError(
      'MATCH_IN_PROGRESS',
      `the player ${quote(playerId)} is already in the match ${quote(matchId)}. Call abandon to leave it.`,
      { details: { matchId } },
    );
  }
  return depart(tx, playerId, 'left', 'left');
}

/** Takes a player out of their match or, given a match's id, out of that one only. */
export function abandon(tx: LobbyTransaction, playerId: string, matchId?: string): boolean {
  if (matchId !== undefined) {
    const room = tx.match(matchId);
    if (room?.match.state === 'released') return leaveReleased(tx, room, playerId);
    if (!room || tx.placeOf(playerId) !== room) return false;
  }
  return depart(tx, playerId, 'left', 'abandoned');
}

/** Takes a player out of the lobby, wherever they are. Returns false if they were not in it. */
export function depart(
  tx: LobbyTransaction,
  playerId: string,
  ifWaiting: RemovalReason,
  ifPlaying: RemovalReason,
  isExcused = false,
): boolean {
  const holder = tx.placeOf(playerId);
  if (!holder) return false;
  if (!isRoom(holder)) removeQueued(tx, holder, ifWaiting);
  else if (holder.state === 'waiting')
    vacateSeats(tx, holder, [ticketIn(holder, playerId)], ifWaiting);
  else if (holder.state === 'full')
    dodge(tx, holder as MatchedRoom, [playerId], () => (isExcused ? ifWaiting : 'dodged'));
  else leaveMatch(tx, holder as MatchedRoom, playerId, ifPlaying, isExcused);
  return true;
}

/** Conditions on a {@link Lobby.leave}. If one does not hold, it changes nothing and gives `false`. */
export interface LeaveOptions {
  /** Only this ticket, and not a newer one. */
  ticketId?: string;
  /**
   * Only before a match has formed. Set it when removing somebody else's ticket, so that a stage that
   * has just begun does not make it their dodge.
   */
  ifWaiting?: boolean;
}
