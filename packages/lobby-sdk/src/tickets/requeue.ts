import type { LobbyTransaction } from '../lobby/transaction.js';
import { awaitAbsent } from './absence.js';
import type { TicketRecord } from './ticket.js';

/** Puts a ticket that had a seat back in the queue with its age, to be matched after any rest. */
export function waitAgain(
  tx: LobbyTransaction,
  { picked, ...ticket }: TicketRecord,
  restMs?: number,
): void {
  const resting = restMs === undefined ? ticket : { ...ticket, restUntil: tx.now + restMs };
  tx.base.put(tx.tables.queue, ticket.id, resting);
  tx.emit({ type: 'queued', ticket, again: true });
  awaitAbsent(tx, ticket.players);
}
