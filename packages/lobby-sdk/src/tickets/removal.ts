import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { trimHistory } from '../matches/history.js';
import { refill } from '../rooms/refill.js';
import type { RemovalReason, TicketRecord } from './ticket.js';

/** Why a player is no longer here, kept for `locate`. */
export interface Removal {
  readonly reason: RemovalReason;
  readonly at: number;
}

export function queueTable(tx: LobbyTransaction): Table<TicketRecord> {
  return {
    name: 'queue',
    index: () => ({ update: (before, after, ref) => tx.index.updateTicket(before, after, ref) }),
    deadline: {
      dueAt: ({ restUntil, expiresAt }) => Math.min(restUntil ?? expiresAt, expiresAt),
      // An outage puts off a ticket's expiry, but not the end of its rest.
      setAt: ({ restUntil = Infinity, expiresAt, enqueuedAt }) =>
        restUntil < expiresAt ? Infinity : enqueuedAt,
      onDue(base, ticket) {
        const { restUntil, ...rested } = ticket;
        if (restUntil === undefined || ticket.expiresAt <= restUntil) {
          return removeQueued(tx.enter(base), ticket, 'expired');
        }
        // Those who rested together are woken together, so that they are seated in order of age.
        base.put(tx.tables.queue, ticket.id, rested);
        for (const mode of ticket.modes) base.put(tx.tables.refills, mode, restUntil + 1);
      },
    },
    owner: {
      of: (ticket) => ticket.owner,
      graceMs: tx.settings.reconnectMs,
      onLost: (base, ticket) => removeQueued(tx.enter(base), ticket, 'process-lost'),
    },
  };
}

export function removalTable(tx: LobbyTransaction): Table<Removal> {
  return {
    name: 'removals',
    deadline: {
      dueAt: (removal) => removal.at + tx.settings.historyMs,
      onDue: (base, _removal, playerId) => base.delete(tx.tables.removals, playerId),
    },
  };
}

export function removeQueued(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reason: RemovalReason,
): void {
  tx.base.delete(tx.tables.queue, ticket.id);
  announceRemoval(tx, ticket, reason);
  // Seats may have been held for a party.
  if (ticket.players.length === 1) return;
  for (const mode of ticket.modes) if (tx.settings.modes.get(mode)?.dropIn) refill(tx, mode);
}

/** Every ticket that goes without playing its match to the end goes through here. */
export function announceRemoval(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reason: RemovalReason,
  roomId?: string,
): void {
  const { base, tables } = tx;
  const removal = { reason, at: tx.now };
  for (const { id } of ticket.players) {
    trimHistory(tx, tables.removals);
    base.put(tables.removals, id, removal);
    base.delete(tables.disconnects, id);
  }
  tx.emit({ type: 'removed', ticket, reason, roomId });
}

/** Whether a queued ticket keeps its place but cannot be matched just now. */
export function isHeld(tx: LobbyTransaction, ticket: TicketRecord): boolean {
  const { partition, tables } = tx;
  if (ticket.restUntil !== undefined) return true;
  if (ticket.owner !== undefined && !partition.isAlive(ticket.owner)) return true;
  if (partition.records.count(tables.disconnects) === 0) return false;
  return ticket.players.some(({ id }) => partition.records.get(tables.disconnects, id));
}
