import { tables } from '../../model/tables.js';
import { onlyPlayers, type RemovalReason, type TicketRecord } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { trimHistory } from '../history.js';

/** One reason for a whole ticket, or one for each of its players. */
export type RemovalReasons = RemovalReason | ((playerId: string) => RemovalReason);

export function removeQueued(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reason: RemovalReasons,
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
  reason: RemovalReasons,
  roomId?: string,
): void {
  if (typeof reason === 'function') {
    for (const each of new Set(ticket.players.map(({ id }) => reason(id))))
      announceRemoval(
        tx,
        onlyPlayers(ticket, (id) => reason(id) === each),
        each,
        roomId,
      );
    return;
  }
  const removal = { reason, at: tx.now };
  for (const { id } of ticket.players) {
    trimHistory(tx, tables.removals);
    tx.put(tables.removals, id, removal);
    tx.delete(tables.disconnects, id);
  }
  tx.emit({ type: 'removed', ticket, reason, roomId });
}
