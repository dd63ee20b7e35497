import { copyJson, type Room, type RoomData } from '@lobby-sdk/core';
import type { MatchRecord } from '../matches/match.js';
import { hasPlayer, playersOf, type TicketRecord } from '../tickets/ticket.js';

/** What a room takes from the options when it is made. */
export interface RoomLayout {
  readonly priority: number;
  readonly capacity: number;
  /** The size of each team. */
  readonly teams: readonly number[] | undefined;
  readonly name?: string;
  readonly data?: RoomData;
}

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
  /** After a change of options: the layout to take when it empties, or `null` to be destroyed. */
  readonly next?: RoomLayout | null;
}

export function newRoom(
  id: string,
  mode: string,
  kind: Room['kind'],
  { priority, capacity, teams, name, data }: RoomLayout,
  order: number,
): RoomRecord {
  const room: RoomRecord = {
    id,
    mode,
    kind,
    priority,
    capacity,
    teams,
    order,
    state: 'waiting',
    tickets: [],
    seated: 0,
    match: undefined,
  };
  return name === undefined && data === undefined ? room : { ...room, name, data };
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
  return room;
}
