import type { Ticket } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { callMatchHooks } from '../plugins/match-hooks.js';
import { occupied } from '../rooms/room.js';
import { freeSeats } from '../rooms/teams.js';
import { headcount, playerIdsOf, playersOf, type TicketRecord } from '../tickets/ticket.js';
import { requireMatch } from './end.js';
import { hasGone, partiesOf, withMatch, type MatchedRoom, type MatchRecord } from './match.js';
import type { Lineup } from './start.js';

/** Whether any of these players left the match, which they may not come back to as new. */
export function hasLeft(match: MatchRecord, { players }: Pick<Ticket, 'players'>): boolean {
  return match.roster !== undefined && players.some(({ id }) => hasGone(match, id));
}

/** Adds tickets to a running match: on the teams given, or else one ticket on the shortest team. */
export function joinRunningMatch(
  tx: LobbyTransaction,
  room: MatchedRoom,
  tickets: readonly TicketRecord[],
  lineup: Lineup,
): MatchedRoom {
  const { match } = room;
  const { quality } = lineup;
  const ids = playerIdsOf(tickets);
  const added = lineup.teams ?? (match.teams && onShortestTeam(room, ids));
  const newParties = partiesOf({ ...room, tickets, match: { ...match, parties: undefined } });
  const entering = tickets.map((ticket) => ({ ...ticket, enteredAt: tx.now }));
  const larger = withMatch(
    occupied(room, room.tickets.concat(entering), room.seated + headcount(tickets), match),
    {
      rated: match.rated && !tickets.some(({ picked }) => picked),
      teams: match.teams?.map((team, i) => [...team, ...added![i]!]),
      roles: lineup.roles ? [...(match.roles ?? []), ...lineup.roles] : match.roles,
      quality: quality
        ? { ...quality, forced: quality.forced || !!match.quality?.forced }
        : match.quality,
      roster: match.roster && [...match.roster, ...playersOf(tickets)],
      parties: match.parties && [...match.parties, ...newParties],
      backfilled: match.dropIn ? undefined : [...(match.backfilled ?? []), ...ids],
    },
  );
  tx.putRoom(larger);
  tx.emit({ type: 'entered', matchId: match.id, playerIds: ids });
  callMatchHooks(tx, 'onMatchEnter', larger, ids);
  return larger;
}

function onShortestTeam(room: MatchedRoom, ids: string[]): string[][] {
  const free = freeSeats(room);
  const shortest = free.indexOf(Math.max(...free));
  return free.map((_seats, team) => (team === shortest ? ids : []));
}

export function closeBackfill(tx: LobbyTransaction, matchId: string): void {
  const room = requireMatch(tx, matchId, 'close', 'preparing', 'running');
  if (room.match.open) tx.putRoom(withMatch(room, { open: false }));
}
