import type { ModeIndex } from '../lobby/indexes.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { joinRunningMatch } from '../matches/backfill.js';
import type { MatchedRoom } from '../matches/match.js';
import { formMatch, type Lineup } from '../matches/start.js';
import { announceRemoval } from '../tickets/removal.js';
import { headcount, inMode, type RemovalReason, type TicketRecord } from '../tickets/ticket.js';
import { shortStartAt } from './deadlines.js';
import { refill } from './refill.js';
import { newRoom, occupied, type RoomRecord } from './room.js';
import { layoutTakes } from './teams.js';
import { nextIn, positionOf } from './vacancies.js';

/** Seats a ticket in a room that takes it, and starts the match if that is what it waited for. */
export function seat(tx: LobbyTransaction, room: RoomRecord, ticket: TicketRecord): RoomRecord {
  const tickets = [forSeat(ticket, room.mode)];
  announceSeats(tx, room, tickets);
  if (room.match) return joinRunningMatch(tx, room as MatchedRoom, tickets, {});

  const seated = room.seated + ticket.players.length;
  const filled = occupied(
    room,
    room.tickets.toSpliced(room.tickets.length, 0, tickets[0]!),
    seated,
  );
  if (seated === room.capacity || startsShortNow(tx, filled)) formMatch(tx, filled);
  else tx.putRoom(filled);
  return filled;
}

// Queued tickets may yet fill it in this command. If they do not, its deadline starts it next.
function startsShortNow(tx: LobbyTransaction, room: RoomRecord): boolean {
  if (shortStartAt(tx, room) > tx.now) return false;
  const { mode, queue } = tx.index.modes.get(room.mode)!;
  return mode.dropIn || queue.size === 0;
}

/** Seats tickets that were matched as a whole, in an empty room or a running match. */
export function seatTogether(
  tx: LobbyTransaction,
  room: RoomRecord,
  matched: readonly TicketRecord[],
  lineup: Lineup,
): RoomRecord {
  const tickets = matched.map((ticket) => forSeat(ticket, room.mode));
  announceSeats(tx, room, tickets);
  if (room.match) return joinRunningMatch(tx, room as MatchedRoom, tickets, lineup);
  return formMatch(tx, occupied(room, tickets, headcount(tickets)), lineup);
}

// A seat belongs to no process.
function forSeat(ticket: TicketRecord, mode: string): TicketRecord {
  if (ticket.owner === undefined) return inMode(ticket, mode);
  const { owner, ...free } = ticket;
  return inMode(free, mode);
}

function announceSeats(
  tx: LobbyTransaction,
  room: RoomRecord,
  tickets: readonly TicketRecord[],
): void {
  tx.emit({ type: 'seated', roomId: room.id, mode: room.mode, tickets });
}

/** How many more matches could start now. */
export function roomsAvailable({ mode, rooms, vacancies }: ModeIndex): number {
  return vacancies.spare.size + Math.max(0, mode.maxRooms - rooms);
}

/** An empty permanent room or else a new dynamic one, which the caller must fill and store. */
export function takeEmptyRoom(
  tx: LobbyTransaction,
  { mode, rooms, vacancies }: ModeIndex,
  partySize: number,
  /** A permanent room that fails this is taken only if no dynamic one can be made. */
  suits?: (room: RoomRecord) => boolean,
): RoomRecord | undefined {
  let spare = nextIn(vacancies.spare);
  while (spare && !layoutTakes(spare, partySize))
    spare = nextIn(vacancies.spare, positionOf(spare));
  if (spare && (!suits || suits(spare))) return spare;
  if (rooms >= mode.maxRooms || !layoutTakes(mode.template, partySize)) return spare;

  const room = newRoom(tx.base.newId(), mode.name, 'dynamic', mode.template, tx.index.nextOrder());
  tx.emit({ type: 'created', room });
  return room;
}

/** Frees seats in a room that has not started. */
export function vacateSeats(
  tx: LobbyTransaction,
  room: RoomRecord,
  leaving: readonly TicketRecord[],
  reason: RemovalReason,
): void {
  for (const ticket of leaving) announceRemoval(tx, ticket, reason, room.id);
  const tickets = room.tickets.filter((ticket) => !leaving.includes(ticket));
  if (tickets.length === 0) emptyRoom(tx, room);
  else tx.putRoom(occupied(room, tickets, headcount(tickets)));
  refill(tx, room.mode);
}

/** A permanent room waits again; any other is destroyed. */
export function emptyRoom(tx: LobbyTransaction, room: RoomRecord): void {
  const { id, mode, kind, order, next = room, code } = room;
  const emptied = newRoom(id, next?.mode ?? mode, kind, next ?? room, order);
  if (emptied.mode !== mode) tx.base.put(tx.tables.refills, emptied.mode, tx.now);
  if (kind === 'permanent' && next) return tx.putRoom(emptied);
  tx.base.delete(tx.tables.rooms, id);
  tx.emit({ type: 'destroyed', room: code === undefined ? emptied : { ...emptied, code } });
}
