import { Refusal, type Ticket } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { RemovalReason } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';

/** The players of a ticket whom a plugin keeps out of the lobby, if there are any. */
export function keptOut(
  tx: LobbyTransaction,
  { players }: Pick<Ticket, 'players'>,
): Map<string, RemovalReason> | undefined {
  let refusals: Map<string, RemovalReason> | undefined;
  for (const parts of tx.parts.all) {
    for (const { id } of parts.keepOut ? players : []) {
      const reason = parts.keepOut!(tx, id);
      if (reason) (refusals ??= new Map()).set(id, reason);
    }
  }
  return refusals;
}

export function requireNoneKeptOut(tx: LobbyTransaction, ticket: Pick<Ticket, 'players'>): void {
  const refusals = keptOut(tx, ticket);
  if (!refusals) return;
  const [playerId, reason] = [...refusals][0]!;
  const details = { playerId, reason };
  throw new Refusal(`${quote(playerId)} may not queue (${reason}).`, {
    code: 'TICKET_REFUSED',
    details,
  });
}
