import type { LobbyTransaction } from '../lobby/transaction.js';
import { refill } from '../rooms/refill.js';
import { occupied, ticketIn } from '../rooms/room.js';
import { announceRemoval } from '../tickets/removal.js';
import { withoutPlayer, type RemovalReason } from '../tickets/ticket.js';
import { cancelMatch, finishMatch } from './end.js';
import { partiesOf, rosterOf, withMatch, type MatchedRoom, type MatchRecord } from './match.js';

/** Takes one player out of a running match. The rest of their party plays on. */
export function leaveMatch(
  tx: LobbyTransaction,
  room: MatchedRoom,
  playerId: string,
  reason: RemovalReason,
): void {
  const ticket = ticketIn(room, playerId);
  const rest = ticket.players.length > 1 ? [withoutPlayer(ticket, playerId)] : [];
  const tickets = room.tickets.flatMap((other) => (other === ticket ? rest : other));
  const { id: matchId, dropIn } = room.match;
  const changes = dropIn ? forget(room.match, playerId) : remember(room, playerId);
  const smaller = withMatch(occupied(room, tickets, room.seated - 1, room.match), changes);
  tx.putRoom(smaller);

  const players = ticket.players.filter(({ id }) => id === playerId);
  announceRemoval(tx, { ...ticket, players, variants: undefined }, reason);
  tx.emit({ type: 'abandoned', playerId, matchId });
  if (!dropIn)
    tx.tables.outcomes.report(reason === 'no-show' ? reason : 'abandon', smaller, [playerId]);

  if (smaller.seated > 0) refill(tx, room.mode);
  else if (dropIn) finishMatch(tx, smaller);
  else cancelMatch(tx, smaller, { reason: 'abandoned' });
}

// A leaver keeps their place in the teams, so that ranks line up and they take the result.
function remember(room: MatchedRoom, playerId: string): Partial<MatchRecord> {
  const abandoned = [...(room.match.abandoned ?? []), playerId];
  return { roster: rosterOf(room), parties: partiesOf(room), abandoned };
}

// A drop-in match can run for ever, so it keeps nothing of those who have gone.
function forget({ teams, roles }: MatchRecord, playerId: string): Partial<MatchRecord> {
  return {
    teams: teams?.map((ids) => ids.filter((id) => id !== playerId)),
    roles: roles?.filter(([id]) => id !== playerId),
  };
}
