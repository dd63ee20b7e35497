import { freezeJson, type Opening, type SearchView } from '@lobby-sdk/core';
import type { ModeIndex } from '../lobby/indexes.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { RoomRecord } from '../rooms/room.js';
import { roomsAvailable } from '../rooms/seats.js';
import { freeSeats } from '../rooms/teams.js';
import { isCurrent, type Arrival } from '../tickets/queue.js';
import { isHeld } from '../tickets/removal.js';
import type { TicketRecord } from '../tickets/ticket.js';

const TICKETS_BETWEEN_PAUSES = 4096;

/** Limits a view to tickets that list its mode early enough, and notes whether any did not. */
export interface Scope {
  readonly choices: number;
  deferred: boolean;
}

/** Makes a snapshot of one mode for its strategy, with pauses in which the lobby may change. */
export function* gatherView(
  tx: LobbyTransaction,
  index: ModeIndex,
  now: number,
  scope: Scope,
): Generator<undefined, SearchView> {
  const arrivals = index.queue.inOrder();
  const tickets: TicketRecord[] = [];
  for (let start = 0, { length } = arrivals; start < length; start += TICKETS_BETWEEN_PAUSES) {
    if (start > 0) yield;
    const some = arrivals.slice(start, Math.min(length, start + TICKETS_BETWEEN_PAUSES));
    collect(tx, some, index.mode.name, scope, tickets);
  }
  const running = [...index.vacancies.running()];
  return {
    now,
    mode: index.mode.shape,
    tickets,
    openings: running.map(openingOf),
    roomsAvailable: roomsAvailable(index),
  };
}

function collect(
  tx: LobbyTransaction,
  arrivals: Arrival[],
  mode: string,
  scope: Scope,
  tickets: TicketRecord[],
): void {
  for (const arrival of arrivals) {
    const { ticket } = arrival;
    if (!isCurrent(arrival) || isHeld(tx, ticket)) continue;
    if (ticket.modes.length > 1 && ticket.modes.indexOf(mode) >= scope.choices)
      scope.deferred = true;
    else tickets.push(ticket);
  }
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
