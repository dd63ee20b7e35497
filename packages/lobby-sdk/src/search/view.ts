import { freezeJson, type Opening, type SearchView } from '@lobby-sdk/core';
import type { ModeIndex } from '../lobby/indexes.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { RoomRecord } from '../rooms/room.js';
import { roomsAvailable } from '../rooms/seats.js';
import { freeSeats } from '../rooms/teams.js';
import { isHeld } from '../tickets/removal.js';

/** A snapshot of one mode for its strategy. */
export function searchView(tx: LobbyTransaction, index: ModeIndex, now: number): SearchView {
  const running = [...index.vacancies.running()].filter((room) => room.hostedUntil === undefined);
  return {
    now,
    mode: index.mode.shape,
    tickets: index.queue.all().filter((ticket) => !isHeld(tx, ticket)),
    openings: running.map(openingOf),
    roomsAvailable: roomsAvailable(index),
  };
}

function openingOf(room: RoomRecord): Opening {
  const { teams, region, roles, abandoned = [] } = room.match!;
  const tickets = room.tickets.map(freezeJson);
  return {
    roomId: room.id,
    teams: teams?.map((ids) => tickets.filter(({ players }) => ids.includes(players[0]!.id))) ?? [
      tickets,
    ],
    free: teams ? freeSeats(room) : [room.capacity - room.seated],
    region,
    roles: roles && new Map(roles.filter(([id]) => !abandoned.includes(id))),
    abandoned: [...abandoned],
  };
}
