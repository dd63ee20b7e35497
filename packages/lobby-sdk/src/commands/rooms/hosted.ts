import { LobbyError, type RoomData } from '@lobby-sdk/core';
import { idSchema, quote } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { roomDataSchema } from '../../model/limits.js';
import { newRoom, type RoomRecord } from '../../model/rooms/room.js';
import { lacksOpponents } from '../../model/rooms/short-start.js';
import { modeNamed } from '../../model/settings.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { formMatch } from '../matches/start.js';
import { roomNotFound } from './picked.js';
import { vacateSeats } from './seats.js';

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
  if (tx.indexes.modes.get(mode.name)!.rooms >= mode.maxRooms) {
    const message = `${quote(mode.name)} already has its ${mode.maxRooms} rooms. Try again when one closes, or raise maxRooms.`;
    throw new LobbyError('TOO_MANY_ROOMS', message);
  }
  const { name = mode.template.name, data = mode.template.data } = options;
  const layout = { ...mode.template, name, data };
  const room = {
    ...newRoom(tx.newId(), mode.name, 'dynamic', layout, tx.indexes.nextOrder()),
    code: options.private ? newCode(tx) : undefined,
    hostedUntil: tx.now + tx.settings.ticketTtlMs,
  };
  tx.putRoom(room);
  tx.emit({ type: 'created', room });
  return room;
}

// If the code is taken, this counts up from it. Drawing again would never end if the injected
// `random` were constant.
function newCode(tx: LobbyTransaction): string {
  const { length: base } = CODE_ALPHABET;
  const digits = Array.from({ length: CODE_LENGTH }, () => Math.floor(tx.random() * base));
  for (let step = 0; ; step++) {
    const shifted = digits.map((digit, i) => (digit + Math.floor(step / base ** i)) % base);
    const code = shifted.map((digit) => CODE_ALPHABET[digit]).join('');
    if (!tx.indexes.codes.has(code)) return code;
  }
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
