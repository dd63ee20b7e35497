import { LobbyError, type Json } from '@lobby-sdk/core';
import { jsonSchema, messageOf, parseInput, quote } from '@lobby-sdk/core/internal';
import type { ModeIndex } from '../lobby/indexes.js';
import { limits } from '../lobby/limits.js';
import type { Mode } from '../lobby/settings.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { isBacklogged } from '../matches/launch.js';
import { lineupOfFullParty } from '../search/full-party.js';
import { inMode, type TicketRecord } from '../tickets/ticket.js';
import { isOffLimits, ShownTicket, TicketView } from './place-view.js';
import type { RoomRecord } from './room.js';
import { roomsAvailable, seat, seatTogether, takeEmptyRoom } from './seats.js';
import { takes } from './teams.js';

const memorySchema = jsonSchema(limits.dataLength);

/** Asks the mode's strategy where a ticket should sit, and seats it there if that is allowed. */
export function place(
  tx: LobbyTransaction,
  index: ModeIndex,
  ticket: TicketRecord,
): RoomRecord | undefined {
  const { mode } = index;
  const size = ticket.players.length;
  if (isBacklogged(tx)) return undefined;
  if (!mode.strategy.place) {
    // A party that fills a room needs nobody, so it does not wait for a search.
    const isReady = size === mode.shape.capacity && mayPassSearch(index, ticket);
    const room = isReady ? takeEmptyRoom(tx, index, size) : undefined;
    return room && seatTogether(tx, room, [ticket], lineupOfFullParty(tx, mode, ticket));
  }

  let room: RoomRecord | undefined;
  let memory: Json | undefined;
  try {
    const shown = new ShownTicket(inMode(ticket, mode.name));
    const placement = mode.strategy.place(shown, new TicketView(tx, index, ticket));
    if (placement === undefined) return undefined;
    if (typeof placement !== 'object' || placement === null || placement instanceof Promise) {
      throw new Error('place must at once return { roomId }, {} for an empty room, or undefined');
    }
    const { roomId, remember } = placement;
    if (roomId !== undefined) room = chosenRoom(tx, index, roomId, ticket);
    if (remember !== undefined) memory = parseInput(memorySchema, remember, 'remember');
  } catch (cause) {
    tx.report(strategyFailed(mode, cause));
    return undefined;
  }
  room ??= takeEmptyRoom(tx, index, size);
  if (room && memory !== undefined) tx.base.put(tx.tables.memory, mode.name, memory);
  return room && seat(tx, room, ticket);
}

/** When rooms are scarce, the tickets that came before a full party get one search first. */
function mayPassSearch(index: ModeIndex, ticket: TicketRecord): boolean {
  const { queue, searchedThrough } = index;
  const awaitingSearch = queue.size - (queue.lines.get(ticket.players.length)?.size ?? 0);
  return ticket.order <= searchedThrough || roomsAvailable(index) > awaitingSearch;
}

function chosenRoom(
  tx: LobbyTransaction,
  index: ModeIndex,
  roomId: string,
  ticket: TicketRecord,
): RoomRecord {
  const room = tx.room(roomId);
  const isPublic = room?.mode === index.mode.name && room.hostedUntil === undefined;
  if (isPublic && takes(room, ticket.players.length) && !isOffLimits(tx, index, room, ticket))
    return room;
  throw new Error(`it chose the room ${quote(String(roomId))}, which is not open to the ticket`);
}

export function strategyFailed({ name, strategy }: Mode, cause: unknown): LobbyError {
  return new LobbyError(
    'STRATEGY_FAILED',
    `the strategy ${quote(String(strategy.name))} failed in the mode ${quote(name)}: ${messageOf(cause)}. Its tickets keep waiting.`,
    { cause },
  );
}
