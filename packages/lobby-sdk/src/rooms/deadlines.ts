import { shortStartInMs, type Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { MatchedRoom } from '../matches/match.js';
import { expireMatch } from '../matches/release.js';
import { formMatch } from '../matches/start.js';
import type { RoomRecord } from './room.js';
import { vacateSeats } from './seats.js';
import { makeEvenTeams, splitIntoSeats } from './teams.js';

export function roomTable(tx: LobbyTransaction): Table<RoomRecord> {
  return {
    name: 'rooms',
    index: () => ({ update: (before, after, ref) => tx.index.updateRoom(before, after, ref) }),
    deadline: {
      dueAt(room) {
        if (room.match) return room.match.expiresAt;
        if (room.seated === 0) return room.hostedUntil;
        let dueAt = shortStartAt(tx, room);
        for (const { expiresAt } of room.tickets) if (expiresAt < dueAt) dueAt = expiresAt;
        return dueAt;
      },
      holdsProcess: (room) => !room.match && shortStartAt(tx, room) < Infinity,
      setAt: (room) => room.match?.startedAt ?? firstArrival(room),
      onDue: (base, room) => expire(tx.enter(base), room),
    },
  };
}

/** When a waiting room starts without being full; `Infinity` while it has too few players. */
export function shortStartAt(tx: LobbyTransaction, room: RoomRecord): number {
  const mode = tx.settings.modes.get(room.mode);
  if (mode?.shape.startAfterMs === undefined || room.seated < mode.shape.minPlayers)
    return Infinity;
  // A host starts their own room, unless it is one that players drop in to.
  if (!mode.dropIn && (room.hostedUntil !== undefined || lacksEvenTeams(room))) return Infinity;
  // Counted from the epoch, the time left is the time itself.
  return Math.min(...room.tickets.map((ticket) => shortStartInMs(ticket, mode.shape, 0)));
}

export function lacksOpponents({ teams, tickets }: RoomRecord): boolean {
  if (!teams || teams.length === 1) return false;
  return splitIntoSeats(tickets, teams)!.filter((team) => team.length > 0).length < 2;
}

export function lacksEvenTeams({ teams, tickets }: RoomRecord): boolean {
  return teams !== undefined && teams.length > 1 && !makeEvenTeams(tickets, teams);
}

function firstArrival({ tickets }: RoomRecord): number {
  return tickets.reduce((first, ticket) => Math.min(first, ticket.enqueuedAt), Infinity);
}

function expire(tx: LobbyTransaction, room: RoomRecord): void {
  if (room.match) return expireMatch(tx, room as MatchedRoom);
  const expired = room.tickets.filter((ticket) =>
    tx.base.hasPassed(ticket.expiresAt, ticket.enqueuedAt),
  );
  if (expired.length > 0 || room.seated === 0) vacateSeats(tx, room, expired, 'expired');
  else if (shortStartAt(tx, room) <= tx.now) formMatch(tx, room);
}
