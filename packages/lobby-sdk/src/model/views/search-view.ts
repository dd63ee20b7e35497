import type { ModeShape, Opening, PastMatch, SearchView, Ticket } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import { roomsAvailable, type ModeIndex } from '../indexes.js';
import { lastPlayed } from '../matches/lookup.js';
import { tables } from '../tables.js';
import { roomHeldFor } from '../rooms/held-room.js';
import type { RoomRecord } from '../rooms/room.js';
import { freeSeats, takes } from '../rooms/teams.js';
import type { LobbyState } from '../state.js';
import { poolOf } from '../tickets/clashes.js';
import { isHeld } from '../tickets/holds.js';
import { isCurrent, type QueueEntry } from '../tickets/queue.js';
import type { TicketRecord } from '../tickets/ticket.js';

const TICKETS_BETWEEN_PAUSES = 4096;

/** Limits a view to tickets that list its mode early enough, and notes what it left out. */
export interface Scope {
  readonly choices: number;
  /** Tickets that another mode's search has just matched, although that is not committed yet. */
  readonly taken?: ReadonlySet<string>;
  /** The smallest `choices` that would include another ticket; `Infinity` if none was left out. */
  nextChoices: number;
}

/** Makes a snapshot of one mode for its strategy, with pauses in which the lobby may change. */
export function* gatherView(
  lobby: LobbyState,
  index: ModeIndex,
  now: number,
  scope: Scope,
): Generator<undefined, SearchView> {
  const entries = index.queue.inOrder();
  const tickets: TicketRecord[] = [];
  // Tickets that come during a pause are past the end that was read here.
  const hasPools = index.queue.pooled > 0;
  for (let start = 0, { length } = entries; start < length; start += TICKETS_BETWEEN_PAUSES) {
    if (start > 0) yield;
    const some = entries.slice(start, Math.min(length, start + TICKETS_BETWEEN_PAUSES));
    collect(lobby, some, index.mode.name, scope, tickets);
  }
  const draining = drainingRoom(index, tickets, now);
  const running = [...index.vacancies.running()].filter(
    (room) => room !== draining && hasShape(room, index.mode.shape),
  );
  const hasHistory = lobby.count(tables.ended) + lobby.count(tables.released) > 0;
  const view: SearchView = {
    now,
    mode: index.mode.shape,
    tickets,
    openings: running.map(openingOf),
    roomsAvailable: roomsAvailable(index),
    lastMatchOf: hasHistory ? (playerId) => pastMatchOf(lobby, playerId) : undefined,
  };
  if (!hasPools && tickets.length > 0) {
    const openings = view.openings.filter((opening) => poolIn(opening) === undefined);
    splitViews.set(view, new Map([[undefined, { ...view, openings }]]));
  }
  return view;
}

function poolIn({ teams }: Opening): string | undefined {
  const [seated] = teams.flat();
  return seated && poolOf(seated);
}

function pastMatchOf(lobby: LobbyState, playerId: string): PastMatch | undefined {
  const match = lastPlayed(lobby, playerId)?.match;
  return match && { id: match.id, team: match.teams?.findIndex((team) => team.includes(playerId)) };
}

export const memoryKeyOf = ({ mode }: SearchView, pool: string | undefined): string =>
  JSON.stringify([mode.name, pool]);

/** One pool's view, with what its searches remember. */
export function withMemory(
  lobby: LobbyState,
  view: SearchView,
  pool: string | undefined,
): SearchView {
  const memory = lobby.get(tables.searchMemory, memoryKeyOf(view, pool))?.value;
  return memory === undefined ? view : { ...view, memory: freezeJson(memory) };
}

function collect(
  lobby: LobbyState,
  entries: QueueEntry[],
  mode: string,
  scope: Scope,
  tickets: TicketRecord[],
): void {
  const hasDisconnects = lobby.count(tables.disconnects) > 0;
  for (const entry of entries) {
    const { ticket } = entry;
    if (!isCurrent(entry) || isHeld(lobby, ticket, hasDisconnects)) continue;
    const choice = ticket.modes.length > 1 ? ticket.modes.indexOf(mode) + 1 : 1;
    if (ticket.modes.length > 1 && scope.taken?.has(ticket.id)) continue;
    if (choice > scope.choices) scope.nextChoices = Math.min(scope.nextChoices, choice);
    else tickets.push(ticket);
  }
}

// A room that was made under other options is not backfilled, because the strategy's rules are
// written for the mode's current shape.
function hasShape({ capacity, teams }: RoomRecord, shape: ModeShape): boolean {
  return capacity === shape.capacity && String(teams) === String(shape.teams);
}

/**
 * The drop-in room that is hidden from the search while it empties for the oldest party. It is
 * shown again once that party, or an older ticket, fits in it.
 */
function drainingRoom(
  index: ModeIndex,
  tickets: readonly Ticket[],
  now: number,
): RoomRecord | undefined {
  if (!index.mode.dropIn || roomsAvailable(index) > 0) return undefined;
  const party = tickets.findIndex(({ players }) => players.length > 1);
  const room = party < 0 ? undefined : roomHeldFor(tickets[party]!, index, now);
  const isTaken = (ticket: Ticket): boolean => takes(room!, ticket.players.length);
  return room && !tickets.slice(0, party + 1).some(isTaken) ? room : undefined;
}

/** A ticket's players on one team. Only a party that played itself is on several. */
function partOn(team: number, ids: readonly string[], ticket: Ticket): Ticket[] {
  const players = ticket.players.filter(({ id }) => ids.includes(id));
  if (players.length === ticket.players.length) return [ticket];
  return players.length > 0 ? [freezeJson({ ...ticket, id: `${ticket.id}/${team}`, players })] : [];
}

function openingOf(room: RoomRecord): Opening {
  const { teams, region, roles, abandoned = [], excused = [] } = room.match!;
  const gone = [...abandoned, ...excused];
  const tickets = room.tickets.map(freezeJson);
  return {
    roomId: room.id,
    teams: teams?.map((ids, team) => tickets.flatMap((ticket) => partOn(team, ids, ticket))) ?? [
      tickets,
    ],
    free: teams ? freeSeats(room) : [room.capacity - room.seated],
    region,
    roles: roles && new Map(roles.filter(([id]) => !gone.includes(id))),
    abandoned: gone,
  };
}

const splitViews = new WeakMap<SearchView, ReadonlyMap<string | undefined, SearchView>>();

/** A view for each pool that has a waiting ticket, so that a strategy need know nothing of pools. */
export function byPool(view: SearchView): ReadonlyMap<string | undefined, SearchView> {
  let views = splitViews.get(view);
  if (views) return views;
  const pools = new Map<string | undefined, { tickets: Ticket[]; openings: Opening[] }>();
  for (const ticket of view.tickets) {
    const pool = pools.get(poolOf(ticket));
    if (pool) pool.tickets.push(ticket);
    else pools.set(poolOf(ticket), { tickets: [ticket], openings: [] });
  }
  for (const opening of view.openings) pools.get(poolIn(opening))?.openings.push(opening);
  views = new Map(Array.from(pools, ([pool, own]) => [pool, { ...view, ...own }]));
  splitViews.set(view, views);
  return views;
}
