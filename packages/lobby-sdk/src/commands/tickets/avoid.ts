import { limits } from '../../model/limits.js';
import { isRoom, occupied } from '../../model/rooms/room.js';
import { tables } from '../../model/tables.js';
import { isAvoided } from '../../model/tickets/clashes.js';
import { hasPlayer, headcount, type TicketRecord } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { returnToQueue } from './requeue.js';

/**
 * Adds to the `avoid` list on a player's ticket. If they wait in a public room with one of those players,
 * their ticket goes back to the queue with its age. A match that has formed goes on.
 */
export function avoidFromNow(
  tx: LobbyTransaction,
  playerId: string,
  otherIds: readonly string[],
): void {
  const place = tx.placeOf(playerId);
  const before = tx.ticketOf(playerId);
  if (!place || !before) return;
  // Queueing with somebody overrules avoiding them.
  const ticket = withAvoided(
    before,
    playerId,
    otherIds.filter((id) => !hasPlayer(before, id)),
  );
  if (!isRoom(place)) return tx.put(tables.queue, ticket.id, ticket);

  const others = place.tickets.filter((other) => other !== before);
  const mustMove = !place.match && place.hostedUntil === undefined && isAvoided(others, ticket);
  if (!mustMove)
    return tx.putRoom({
      ...place,
      tickets: place.tickets.with(place.tickets.indexOf(before), ticket),
    });
  tx.putRoom(occupied(place, others, headcount(others)));
  returnToQueue(tx, ticket);
  for (const mode of ticket.modes) tx.noteSeatFreed(mode);
}

function withAvoided(
  ticket: TicketRecord,
  playerId: string,
  otherIds: readonly string[],
): TicketRecord {
  const { avoid: given } = ticket.players.find(({ id }) => id === playerId)!;
  const avoid = [...new Set([...otherIds, ...(given ?? [])])].slice(0, limits.listLength);
  // A rematch or requeue starts from what the caller gave, so that a lifted block does not stick.
  const overwritten = (ticket.overwritten ?? ticket.players.map(({ id }) => ({ id }))).map(
    (patch) => (patch.id === playerId ? { avoid: given ?? null, ...patch } : patch),
  );
  const players = ticket.players.map((player) =>
    player.id === playerId ? { ...player, avoid } : player,
  );
  return { ...ticket, players, overwritten };
}
