import { tables } from '../../model/tables.js';
import type { RemovalReason, TicketRecord } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { trimHistory } from '../history.js';

export function removeQueued(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reason: RemovalReason,
): void {
  tx.delete(tables.queue, ticket.id);
  announceRemoval(tx, ticket, reason);
  // A drop-in room may have held seats for this party, and others can take them now.
  if (ticket.players.length === 1) return;
  for (const mode of ticket.modes) if (tx.settings.modes.get(mode)?.dropIn) tx.noteSeatFreed(mode);
}

/** Every ticket that goes without playing its match to the end goes through here. */
export function announceRemoval(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reason: RemovalReason,
  roomId?: string,
): void {
  const removal = { reason, at: tx.now };
  for (const { id } of ticket.players) {
    trimHistory(tx, tables.removals);
    tx.put(tables.removals, id, removal);
    tx.delete(tables.disconnects, id);
  }
  tx.emit({ type: 'removed', ticket, reason, roomId });
}
