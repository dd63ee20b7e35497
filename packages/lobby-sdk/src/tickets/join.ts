import { LobbyError, Refusal } from '@lobby-sdk/core';
import { freezeJson, quote } from '@lobby-sdk/core/internal';
import { refusalFor } from '../events/refusals.js';
import type { Mode } from '../lobby/settings.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { normaliseCode, requestedRoom, requireWelcome } from '../rooms/hosted.js';
import { place, strategyFailed } from '../rooms/placement.js';
import { refill } from '../rooms/refill.js';
import { isRoom, ticketIn, type RoomRecord } from '../rooms/room.js';
import { seat } from '../rooms/seats.js';
import { layoutTakes } from '../rooms/teams.js';
import { awaitAbsent } from './absence.js';
import { clashWithin } from './clashes.js';
import { reconnect } from './disconnect.js';
import { modeNamed, type TicketRequest } from './input.js';
import { differingFields } from './patches.js';
import { hasPlayer, inMode, type TicketRecord } from './ticket.js';
import { aborted } from './waiters.js';

/** Where a request ended up: in a room, or without one in the queue. */
export interface Joined {
  readonly ticket: TicketRecord;
  readonly room: RoomRecord | undefined;
}

/** Seats or queues a request, or finds the ticket that it repeats. */
export function join(tx: LobbyTransaction, request: TicketRequest, isByPlugin = false): Joined {
  const repeated = rejoin(tx, request);
  if (repeated) return repeated;
  const { signal } = request.options;
  if (signal?.aborted) throw aborted(signal);

  const target = requestedRoom(tx, request);
  const ticket = newTicket(tx, request, modesOf(tx, request, target));
  forgetPast(tx, ticket);
  // Whoever asks for a ticket vouches for its players, but a plugin may act on an old choice.
  if (isByPlugin) awaitAbsent(tx, ticket.players);
  else if (tx.base.count(tx.tables.absences) > 0)
    for (const { id } of ticket.players) tx.base.delete(tx.tables.absences, id);
  if (target) {
    requireWelcome(target, ticket);
    return { ticket, room: seat(tx, target, { ...ticket, picked: true }) };
  }

  const { modes } = ticket;
  for (let i = 0; i < modes.length; i++) checkTicket(tx, tx.settings.modes.get(modes[i]!)!, ticket);
  for (let i = 0; i < modes.length; i++) {
    // Older tickets are still being seated, and go first.
    if (tx.base.get(tx.tables.refills, modes[i]!) !== undefined) continue;
    const room = place(tx, tx.index.modes.get(modes[i]!)!, ticket);
    if (room) return { ticket, room };
  }
  return { ticket: addToQueue(tx, ticket, request.awaited), room: undefined };
}

export function modesOf(
  tx: LobbyTransaction,
  request: TicketRequest,
  target: RoomRecord | undefined,
): readonly string[] {
  return target ? [target.mode] : (request.modes ?? modeNamed(tx.settings, undefined).alone);
}

/** If any of the players is here already, the request must be the same one again. */
export function rejoin(tx: LobbyTransaction, request: TicketRequest): Joined | undefined {
  for (const { id } of request.players) {
    const holder = tx.placeOf(id);
    if (!holder) continue;
    const room = isRoom(holder) ? holder : undefined;
    const ticket = room ? ticketIn(room, id) : (holder as TicketRecord);
    requireSame(request, ticket, room, id);
    const renewed = renew(tx, request, ticket, room);
    for (const player of ticket.players) reconnect(tx, player.id);
    if (room) return { ticket: renewed, room };
    // It may have been passed over while it was away.
    const wasAway = ticket.owner !== undefined && !tx.base.isAlive(ticket.owner);
    if (wasAway) for (const mode of ticket.modes) refill(tx, mode);
    const now = tx.placeOf(id)!;
    return { ticket: renewed, room: isRoom(now) ? now : undefined };
  }
  return undefined;
}

export function newTicket(
  tx: LobbyTransaction,
  { players, options, variants, overwritten }: TicketRequest,
  modes: readonly string[],
): TicketRecord {
  const ticket: { -readonly [K in keyof TicketRecord]: TicketRecord[K] } = {
    id: tx.base.newId(),
    players,
    modes,
    enqueuedAt: tx.now,
    expiresAt: tx.now + (options.ttlMs ?? tx.settings.ticketTtlMs),
    order: tx.index.nextOrder(),
  };
  if (options.priority !== undefined) ticket.priority = options.priority;
  if (options.regions) ticket.regions = options.regions;
  if (variants) ticket.variants = variants.map(differingFields(players, variants));
  if (overwritten) ticket.overwritten = overwritten;
  return ticket;
}

export function forgetPast({ base, tables }: LobbyTransaction, { players }: TicketRecord): void {
  if (base.count(tables.removals) + base.count(tables.disconnects) === 0) return;
  for (const { id } of players) {
    base.delete(tables.removals, id);
    base.delete(tables.disconnects, id);
  }
}

/** Throws unless the mode and its strategy take the ticket. */
function checkTicket(tx: LobbyTransaction, mode: Mode, ticket: TicketRecord): void {
  const size = ticket.players.length;
  if (size > 1) checkPartySize(mode, size);
  const reason =
    (size > 1 ? clashWithin(inMode(ticket, mode.name)) : undefined) ?? refusalOf(tx, mode, ticket);
  if (typeof reason !== 'string') return;
  throw new LobbyError('TICKET_REFUSED', `the ticket cannot join ${quote(mode.name)}: ${reason}`);
}

function refusalOf(tx: LobbyTransaction, mode: Mode, ticket: TicketRecord): string | undefined {
  try {
    return mode.strategy.refuse?.(freezeJson(inMode(ticket, mode.name)), mode.shape);
  } catch (cause) {
    if (!(cause instanceof Refusal)) tx.report(strategyFailed(mode, cause));
    if (cause instanceof LobbyError) throw refusalFor(cause, 'TICKET_REFUSED', 'the strategy');
    return undefined;
  }
}

export function checkPartySize(mode: Mode, size: number): void {
  const { maxPartySize, layouts } = mode;
  if (size <= maxPartySize && layouts.some((layout) => layoutTakes(layout, size))) return;
  const largest = Math.max(...layouts.flatMap((layout) => layout.teams ?? layout.capacity));
  const limit =
    size > maxPartySize
      ? `which takes parties of up to ${maxPartySize}`
      : `whose ${mode.shape.teams ? 'teams' : 'rooms'} hold ${largest}`;
  throw new LobbyError(
    'PARTY_TOO_LARGE',
    `a party of ${size} cannot join ${quote(mode.name)}, ${limit}. Queue with fewer players, or choose another mode.`,
  );
}

function addToQueue(tx: LobbyTransaction, ticket: TicketRecord, awaited: boolean): TicketRecord {
  const { base, tables, settings } = tx;
  if (base.count(tables.queue) >= settings.maxWaiting) {
    const message = `${settings.maxWaiting} tickets are already waiting. Try again later, or raise maxWaiting.`;
    throw new LobbyError('QUEUE_FULL', message);
  }
  const queued = awaited ? { ...ticket, owner: base.lease() } : ticket;
  base.put(tables.queue, ticket.id, queued);
  tx.emit({ type: 'queued', ticket });
  return queued;
}

function requireSame(
  { players, modes, options }: TicketRequest,
  ticket: TicketRecord,
  room: RoomRecord | undefined,
  playerId: string,
): void {
  const isSameParty =
    players.length === ticket.players.length && players.every(({ id }) => hasPlayer(ticket, id));
  const isSameModes =
    !modes ||
    (modes.length === ticket.modes.length && modes.every((mode) => ticket.modes.includes(mode))) ||
    (modes.length === 1 && modes[0] === room?.mode);
  const isSameRoom =
    (options.roomId ?? room?.id) === room?.id &&
    (options.code === undefined || normaliseCode(options.code) === room?.code);
  if (isSameParty && isSameModes && isSameRoom) return;

  const difference = !isSameParty
    ? 'with another party'
    : isSameModes
      ? 'elsewhere'
      : 'for another mode';
  const remedy = room?.state === 'in-progress' ? 'abandon' : 'leave';
  throw new LobbyError(
    'ALREADY_JOINED',
    `the player ${quote(playerId)} has already joined ${difference}. Call ${remedy} first.`,
    { details: { playerId, ticketId: ticket.id } },
  );
}

/** A repeated `join` moves the ticket to this process; a repeated `enqueue` frees and extends it. */
function renew(
  tx: LobbyTransaction,
  { awaited, options }: TicketRequest,
  ticket: TicketRecord,
  room: RoomRecord | undefined,
): TicketRecord {
  if (room?.match || (awaited && (room || ticket.owner === undefined))) return ticket;
  const renewed = awaited
    ? { ...ticket, owner: tx.base.lease() }
    : {
        ...ticket,
        owner: undefined,
        expiresAt: tx.now + (options.ttlMs ?? tx.settings.ticketTtlMs),
      };
  if (!room) tx.base.put(tx.tables.queue, ticket.id, renewed);
  else tx.putRoom({ ...room, tickets: room.tickets.map((t) => (t === ticket ? renewed : t)) });
  return renewed;
}

/** Whether a mode would still let a ticket in. */
export function isTakenBy(tx: LobbyTransaction, name: string, ticket: TicketRecord): boolean {
  const mode = tx.settings.modes.get(name);
  try {
    // A mode that this process does not know is left to those that do.
    if (mode) checkTicket(tx, mode, ticket);
    return true;
  } catch (error) {
    // A strategy that fails has not refused the ticket.
    return !(error instanceof LobbyError) || error.kind === 'internal';
  }
}
