import type { Room } from '@lobby-sdk/core';
import { copyJson } from '@lobby-sdk/core/internal';
import type { MatchRecord } from '../matches/match-record.js';
import { hasPlayer, playersOf, type TicketRecord } from '../tickets/ticket.js';
import type { RoomLayout } from './layout.js';

/** A room as it is stored. It describes itself, so any process can serve it whatever its options. */
export interface RoomRecord extends RoomLayout {
  readonly id: string;
  readonly mode: string;
  readonly kind: Room['kind'];
  /** Breaks ties of `priority`. */
  readonly order: number;
  readonly state: Room['state'];
  readonly tickets: readonly TicketRecord[];
  /** The players in `tickets`. */
  readonly seated: number;
  readonly match: MatchRecord | undefined;
  readonly code?: string;
  /** For a room made by `createRoom`: when it is destroyed if nobody has come. */
  readonly hostedUntil?: number;
  /**
   * What a permanent room becomes when it next empties, after a change of options or an arranged
   * match: its layout and mode, or `null` if it is to be destroyed.
   */
  readonly next?: (RoomLayout & { readonly mode?: string }) | null;
}

const NO_TICKETS: readonly TicketRecord[] = [];

export function newRoom(
  id: string,
  mode: string,
  kind: Room['kind'],
  { priority, capacity, teams, name, data }: RoomLayout,
  order: number,
): RoomRecord {
  return occupied({ id, mode, kind, priority, capacity, teams, name, data, order }, NO_TICKETS, 0);
}

/**
 * A copy of the room with other occupants. Every field is listed by name, because V8 gives a spread
 * of a spread a new hidden class each time, which halves the speed of a join.
 */
export function occupied<Match extends MatchRecord | undefined = undefined>(
  room: Omit<RoomRecord, 'state' | 'tickets' | 'seated' | 'match'>,
  tickets: readonly TicketRecord[],
  seated: number,
  match?: Match,
): RoomRecord & { readonly match: Match } {
  return {
    id: room.id,
    mode: room.mode,
    kind: room.kind,
    priority: room.priority,
    capacity: room.capacity,
    teams: room.teams,
    name: room.name,
    data: room.data,
    order: room.order,
    code: room.code,
    hostedUntil: room.hostedUntil,
    next: room.next,
    state: !match ? 'waiting' : match.state === 'preparing' ? 'full' : 'in-progress',
    tickets,
    seated,
    match: match as Match,
  };
}

export function isRoom(holder: TicketRecord | RoomRecord): holder is RoomRecord {
  return 'tickets' in holder;
}

/** The ticket of a player who is known to be in the room. */
export function ticketIn(room: RoomRecord, playerId: string): TicketRecord {
  return room.tickets.find((ticket) => hasPlayer(ticket, playerId))!;
}

/** A copy for users. */
export function toRoom(record: RoomRecord): Room {
  const { id, mode, kind, priority, capacity, state, name, data, code, match } = record;
  const players = playersOf(record.tickets).map(copyJson);
  const room: Room = { id, mode, kind, priority, capacity, state, players };
  if (name !== undefined) room.name = name;
  if (data !== undefined) room.data = copyJson(data);
  if (code !== undefined) room.code = code;
  if (match) room.matchId = match.id;
  if (match?.anonymous) room.anonymous = true;
  return room;
}
