import { LobbyError, Refusal, type RoomData } from '@lobby-sdk/core';
import { idSchema, quote } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { roomDataSchema } from '../lobby/options-schema.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { hasLeft } from '../matches/backfill.js';
import { rankerOf } from '../matches/rated.js';
import { formMatch } from '../matches/start.js';
import { clashes, isAvoided, suitsRegions } from '../tickets/clashes.js';
import { modeNamed, type TicketRequest } from '../tickets/input.js';
import { checkPartySize } from '../tickets/join.js';
import type { TicketRecord } from '../tickets/ticket.js';
import { lacksOpponents } from './deadlines.js';
import { newRoom, type RoomRecord } from './room.js';
import { vacateSeats } from './seats.js';
import { takes } from './teams.js';

// No 0, 1, I or O, which people misread. Eight characters make 40 bits.
const CODE_ALPHABET = '23456789ABCDEFGHJKLMNPQRSTUVWXYZ';
const CODE_LENGTH = 8;

/** Describes a room for {@link Lobby.createRoom}. */
export interface CreateRoomOptions {
  /** Needed when the lobby has several. */
  mode?: string;
  /**
   * Hides it from the room list and from strategies, and gives it a `code` to join with.
   * @defaultValue false
   */
  private?: boolean;
  /** What a room list shows. */
  name?: string;
  /** Labels that a room list can filter by. */
  data?: RoomData;
}

export const createRoomSchema = z
  .strictObject({
    mode: idSchema.optional(),
    private: z.boolean().optional(),
    name: idSchema.optional(),
    data: roomDataSchema.optional(),
  })
  .default({});

export function createRoom(tx: LobbyTransaction, options: CreateRoomOptions): RoomRecord {
  const mode = modeNamed(tx.settings, options.mode);
  if (tx.index.modes.get(mode.name)!.rooms >= mode.maxRooms) {
    const message = `${quote(mode.name)} already has its ${mode.maxRooms} rooms. Try again when one closes, or raise maxRooms.`;
    throw new LobbyError('TOO_MANY_ROOMS', message);
  }
  const { name = mode.template.name, data = mode.template.data } = options;
  const layout = { ...mode.template, name, data };
  const room = {
    ...newRoom(tx.base.newId(), mode.name, 'dynamic', layout, tx.index.nextOrder()),
    code: options.private ? newCode(tx) : undefined,
    hostedUntil: tx.now + tx.settings.ticketTtlMs,
  };
  tx.putRoom(room);
  tx.emit({ type: 'created', room });
  return room;
}

// Stepping on from a taken code ends even if the injected `random` is constant.
function newCode(tx: LobbyTransaction): string {
  const { length: base } = CODE_ALPHABET;
  const digits = Array.from({ length: CODE_LENGTH }, () => Math.floor(tx.base.random() * base));
  for (let step = 0; ; step++) {
    const shifted = digits.map((digit, i) => (digit + Math.floor(step / base ** i)) % base);
    const code = shifted.map((digit) => CODE_ALPHABET[digit]).join('');
    if (!tx.index.codes.has(code)) return code;
  }
}

export const normaliseCode = (code: string): string => code.trim().toUpperCase();

/** Whether players may pick this room. Under a searching strategy that would pick their opponents. */
function isListed(tx: LobbyTransaction, room: RoomRecord): boolean {
  const isPlaced = tx.settings.modes.get(room.mode)?.strategy.place !== undefined;
  return room.code === undefined && (isPlaced || room.hostedUntil !== undefined);
}

/** The room that a request names by id or code, if it names one. Throws unless it can be joined. */
export function requestedRoom(
  tx: LobbyTransaction,
  request: TicketRequest,
): RoomRecord | undefined {
  const { roomId, code } = request.options;
  if (roomId === undefined && code === undefined) return undefined;
  const room =
    code === undefined ? tx.room(roomId!) : tx.index.codes.get(normaliseCode(code))?.value;
  const isOfMode = room && (!request.modes || request.modes.includes(room.mode));
  if (!isOfMode || (code === undefined && !isListed(tx, room))) throw roomNotFound(roomId);

  const size = request.players.length;
  const mode = tx.settings.modes.get(room.mode);
  if (mode) checkPartySize({ ...mode, layouts: [room] }, size);
  const isOpen = takes(room, size) && mayBePicked(tx, room);
  if (isOpen && !(room.match && hasLeft(room.match, request))) return room;
  throw new LobbyError('ROOM_FULL', noSpace(room, size));
}

/** Picking a room makes its match unrated, which a player who is losing could ask a friend to do. */
export function mayBePicked(tx: LobbyTransaction, { match, mode }: RoomRecord): boolean {
  return !match?.rated || rankerOf(tx, mode) === undefined;
}

/**
 * Throws if a ticket may not share the room that it picked. The code and words are those of a full room,
 * since nobody should learn who avoids them. In a hosted room, platforms and regions are the host's affair.
 */
export function requireWelcome(room: RoomRecord, ticket: TicketRecord): void {
  const isUnwelcome =
    room.hostedUntil === undefined
      ? clashes(room.tickets, ticket) || !suitsRegions(room, ticket)
      : isAvoided(room.tickets, ticket);
  if (isUnwelcome) throw new Refusal(noSpace(room, ticket.players.length), { code: 'ROOM_FULL' });
}

function noSpace({ id }: RoomRecord, size: number): string {
  return `the room ${quote(id)} has no space for ${size === 1 ? 'the player' : `a party of ${size}`}, or has started. Choose another room.`;
}

/** Starts a waiting room with whoever is there. Returns its match's id, also when repeated. */
export function startRoom(tx: LobbyTransaction, roomId: string): string {
  const room = tx.room(roomId);
  if (!room) throw roomNotFound(roomId);
  if (room.match) return room.match.id;
  if (room.seated === 0 || lacksOpponents(room)) {
    const message = `the room ${quote(roomId)} has ${room.seated === 0 ? 'no players' : 'only one team'}. Start it when more have joined.`;
    throw new LobbyError('TOO_FEW_PLAYERS', message);
  }
  return formMatch(tx, room).match.id;
}

/** Destroys a hosted room that has not started. Returns false if there is none with that id. */
export function closeRoom(tx: LobbyTransaction, roomId: string): boolean {
  const room = tx.room(roomId);
  if (room?.hostedUntil === undefined) return false;
  if (room.match) {
    const message = `the room ${quote(roomId)} has the match ${quote(room.match.id)}. Finish or cancel that, which closes the room.`;
    throw new LobbyError('MATCH_IN_PROGRESS', message);
  }
  vacateSeats(tx, room, room.tickets, 'cancelled');
  return true;
}

function roomNotFound(roomId: string | undefined): LobbyError {
  const what =
    roomId === undefined ? 'no room has that code' : `there is no open room ${quote(roomId)}`;
  return new LobbyError('ROOM_NOT_FOUND', `${what}. Check it, or choose another room.`);
}
