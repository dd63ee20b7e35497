import type { EventPacking, Packing, Packings } from '@lobby-sdk/core/internal';
import {
  packTickets,
  roomPacking,
  stagePacking,
  unpackTickets,
  type PackedRoom,
  type PackedTicket,
} from './packing.js';
import { occupied, type RoomRecord } from './rooms/room.js';
import type { LobbyEvent } from './stored-events.js';
import { tables } from './tables.js';
import type { TicketRecord } from './tickets/ticket.js';

// Events are stored as arrays. Most are about a room that the same commit stores, so they point
// into that room and do not repeat its contents. This is part of the stored format.

type PackedEvent =
  | [type: 'stage', matchId: string, stage: string]
  | [type: 'seated', roomId: string, mode: string, tickets: PackedTicket[]]
  | [type: 'created' | 'destroyed', room: PackedRoom]
  | [type: 'started' | 'launched' | 'finished', matchId: string]
  /** `seated`, of tickets that the room still holds at these places. */
  | [type: 's', roomId: string, places: number[]]
  /** `created`, of a room that is still there. */
  | [type: 'c', roomId: string];

/**
 * The indexes of tickets in their room, or `undefined` if the commit later changed or removed any
 * of them.
 */
function placesIn(
  room: RoomRecord | undefined,
  tickets: readonly TicketRecord[],
): number[] | undefined {
  const places = room && tickets.map((ticket) => room.tickets.lastIndexOf(ticket));
  return places?.includes(-1) ? undefined : places;
}

const emptied = (room: RoomRecord): RoomRecord => occupied(room, [], 0);

const eventPacking: EventPacking<LobbyEvent> = {
  pack(event, time, records): PackedEvent | LobbyEvent {
    switch (event.type) {
      case 'seated': {
        const { roomId, mode, tickets } = event;
        const places = placesIn(records.get(tables.rooms, roomId), tickets);
        return places
          ? ['s', roomId, places]
          : ['seated', roomId, mode, packTickets(tickets, mode, time)];
      }
      case 'created':
      case 'destroyed': {
        const { type, room } = event;
        const now = type === 'created' ? records.get(tables.rooms, room.id) : undefined;
        // A hosted room is packed in full, because its layout may have changed since the event.
        return now && now.hostedUntil === undefined
          ? ['c', room.id]
          : [type, roomPacking.pack(room) as PackedRoom];
      }
      case 'stage':
        return [event.type, event.matchId, event.stage];
      case 'started':
      case 'launched':
      case 'finished':
        return [event.type, event.matchId];
      default:
        return event;
    }
  },
  unpack(packed: PackedEvent, time, records) {
    switch (packed[0]) {
      case 's': {
        const { id, mode, tickets } = records.get(tables.rooms, packed[1])!;
        return {
          type: 'seated',
          roomId: id,
          mode,
          tickets: packed[2].map((place) => tickets[place]!),
        };
      }
      case 'c':
        return { type: 'created', room: emptied(records.get(tables.rooms, packed[1])!) };
      case 'seated': {
        const [type, roomId, mode, tickets] = packed;
        return { type, roomId, mode, tickets: unpackTickets(tickets, mode, time) };
      }
      case 'created':
      case 'destroyed':
        return { type: packed[0], room: roomPacking.unpack(packed[1] as never) };
      case 'stage':
        return { type: 'stage', matchId: packed[1], stage: packed[2] };
      default:
        return { type: packed[0], matchId: packed[1] };
    }
  },
};

export const packings: Packings = {
  records: new Map<string, Packing<unknown>>([
    ...[tables.rooms, tables.released, tables.ended].map(
      ({ name }) => [name, roomPacking] as const,
    ),
    [tables.stages.name, stagePacking],
  ]),
  events: eventPacking,
};
