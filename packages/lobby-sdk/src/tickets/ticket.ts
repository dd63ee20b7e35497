import { copyJson, DEFAULT_RATING, type Player, type Ticket } from '@lobby-sdk/core';
import type { Overwritten } from './as-given.js';

/** A ticket as it is stored, in the queue or inside a room. */
export interface TicketRecord extends Ticket {
  /** Breaks ties of `enqueuedAt`. */
  readonly order: number;
  /** The process on which its `join` is pending. */
  readonly owner?: string;
  /** It is not matched before this, so that a failing `onMatch` is not retried in a hot loop. */
  readonly restUntil?: number;
  /** When it entered a match that was already running. */
  readonly enteredAt?: number;
  /** How many of its matches in a row were cancelled as soon as they began. */
  readonly falseStarts?: number;
  /** The players as each of `modes` sees them, where a plugin made those differ. */
  readonly variants?: readonly (readonly Player[])[];
  /** What the `admit` hooks changed. */
  readonly overwritten?: readonly Overwritten[];
}

/** Why a ticket was taken out of the queue or out of its seat. */
export type RemovalReason =
  | 'left'
  | 'aborted'
  | 'expired'
  | 'disconnected'
  | 'process-lost'
  | 'dodged'
  | 'abandoned'
  | 'no-show'
  | 'cancelled';

/** The ticket with the ratings and other details that hold in one of its modes. */
export function inMode(ticket: TicketRecord, mode: string): TicketRecord {
  const players = ticket.variants?.[ticket.modes.indexOf(mode)];
  return players ? { ...ticket, players } : ticket;
}

export function hasPlayer(ticket: Ticket, playerId: string): boolean {
  return ticket.players.some((player) => player.id === playerId);
}

export function withoutPlayer(ticket: TicketRecord, playerId: string): TicketRecord {
  const others = <Each extends { id: string }>(all: readonly Each[]): Each[] =>
    all.filter(({ id }) => id !== playerId);
  const { players, variants, overwritten } = ticket;
  return {
    ...ticket,
    players: others(players),
    variants: variants?.map(others),
    overwritten: overwritten && others(overwritten),
  };
}

// Indexed loops: tickets are frozen, and V8's array methods are slow on frozen arrays.
export function playersOf(tickets: readonly Ticket[]): Player[] {
  const all: Player[] = [];
  for (let t = 0; t < tickets.length; t++) {
    const { players } = tickets[t]!;
    for (let p = 0; p < players.length; p++) all.push(players[p]!);
  }
  return all;
}

const idOf = (player: Player): string => player.id;

export function playerIdsOf(tickets: readonly Ticket[]): string[] {
  return playersOf(tickets).map(idOf);
}

export function headcount(tickets: readonly Ticket[]): number {
  let count = 0;
  for (let t = 0; t < tickets.length; t++) count += tickets[t]!.players.length;
  return count;
}

export function meanRating({ players }: Ticket): number {
  let sum = 0;
  for (let p = 0; p < players.length; p++) sum += players[p]!.rating ?? DEFAULT_RATING;
  return sum / players.length;
}

/** A copy for users, without the lobby's bookkeeping. */
export function toTicket(record: TicketRecord): Ticket {
  const { id, enqueuedAt, expiresAt, priority, playedMs, regions } = record;
  const players = playersOf([record]).map(copyJson);
  const ticket = { id, players, modes: [...record.modes], enqueuedAt, expiresAt };
  if (priority !== undefined) Object.assign(ticket, { priority });
  if (playedMs !== undefined) Object.assign(ticket, { playedMs });
  return regions ? Object.assign(ticket, { regions: [...regions] }) : ticket;
}
