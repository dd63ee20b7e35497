import type { LobbyTransaction } from '../lobby/transaction.js';
import { refill } from '../rooms/refill.js';
import { occupied, ticketIn } from '../rooms/room.js';
import { announceRemoval } from '../tickets/removal.js';
import { onlyPlayers, playerIdsOf, type RemovalReason } from '../tickets/ticket.js';
import { cancelMatch, finishMatch } from './end.js';
import { mayHaveLaunched } from './launch.js';
import { partiesOf, rosterOf, teamIdsOf, withMatch } from './match.js';
import type { MatchedRoom, MatchRecord } from './match.js';
import { releaseDeserted } from './release.js';
import { rememberSelfPlay } from './self-play.js';

/** Takes one player out of a running match. The rest of their party plays on. */
export function leaveMatch(
  tx: LobbyTransaction,
  before: MatchedRoom,
  playerId: string,
  reason: RemovalReason,
  isExcused = false,
): void {
  // Whoever never came has not outstayed anybody.
  const isFree = isExcused || (reason !== 'no-show' && isUnopposed(before, playerId));
  const room = removePlayer(tx, before, playerId, reason, isFree);
  const wasPlayed = mayHaveLaunched(tx, room) && (reason !== 'no-show' || !!room.match.backfilled);
  if (room.seated > 0) refill(tx, room.mode);
  else if (room.match.dropIn) finishMatch(tx, room);
  else if (wasPlayed) releaseDeserted(tx, room);
  else cancelMatch(tx, room, { reason: 'abandoned' });
}

/** Whether all of a player's opponents have gone or, in a match without sides, everyone else. */
function isUnopposed(room: MatchedRoom, playerId: string): boolean {
  if (!room.match.roster) return false;
  const teams = teamIdsOf(room).filter((ids) => ids.length > 0);
  const own = new Set(teams.length > 1 ? teams.find((ids) => ids.includes(playerId)) : [playerId]);
  return playerIdsOf(room.tickets).every((id) => own.has(id));
}

function removePlayer(
  tx: LobbyTransaction,
  room: MatchedRoom,
  playerId: string,
  reason: RemovalReason,
  isExcused: boolean,
): MatchedRoom {
  const ticket = ticketIn(room, playerId);
  const rest = ticket.players.length > 1 ? [onlyPlayers(ticket, (id) => id !== playerId)] : [];
  const tickets = room.tickets.flatMap((other) => (other === ticket ? rest : other));
  const { id: matchId, dropIn } = room.match;
  const changes = dropIn ? forget(room.match, playerId) : remember(room, playerId, isExcused);
  const smaller = withMatch(occupied(room, tickets, room.seated - 1, room.match), changes);
  tx.putRoom(smaller);
  rememberSelfPlay(tx, room, playerId);

  const alone = onlyPlayers(ticket, (id) => id === playerId);
  announceRemoval(tx, alone, isExcused && reason !== 'disconnected' ? 'left' : reason);
  tx.emit({ type: 'abandoned', playerId, matchId });
  if (!dropIn && !isExcused)
    tx.tables.outcomes.report(reason === 'no-show' ? reason : 'abandon', smaller, [playerId]);
  return smaller;
}

// A leaver keeps their place in the teams, so that ranks line up and they take the result.
function remember(room: MatchedRoom, playerId: string, isExcused: boolean): Partial<MatchRecord> {
  const { abandoned = [], excused = [], forfeited = [], rated } = room.match;
  const kept = { roster: rosterOf(room), parties: partiesOf(room) };
  if (isExcused) return { ...kept, excused: [...excused, playerId] };
  return {
    ...kept,
    abandoned: [...abandoned, playerId],
    ...(rated && { forfeited: [...forfeited, playerId] }),
  };
}

// A drop-in match can run for ever, so it keeps nothing of those who have gone.
function forget({ teams, roles }: MatchRecord, playerId: string): Partial<MatchRecord> {
  return {
    teams: teams?.map((ids) => ids.filter((id) => id !== playerId)),
    roles: roles?.filter(([id]) => id !== playerId),
  };
}
