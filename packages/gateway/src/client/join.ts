import type { PublicLocation, PublicTicket, Seat } from 'lobby-sdk';
import type { Client, ClientJoinOptions } from './api.js';
import { GatewayError } from './error.js';
import { until } from './until.js';

/** Stores a ticket, and follows the client's location until that ticket has a seat or is gone. */
export async function join(
  client: Client,
  { signal, ...params }: ClientJoinOptions,
): Promise<Seat> {
  const aborted = (): GatewayError => new GatewayError('ABORTED', 'the join was aborted.');
  if (signal?.aborted) throw aborted();
  const ticket = await client.request('join', params);
  let leaving: Promise<boolean> | undefined;
  const abort = (): void => void (leaving = client.leave().catch(() => false));
  if (!signal?.aborted) signal?.addEventListener('abort', abort);
  else if (client.location?.state === 'queued') abort();
  try {
    const seat = await until(client, () => seatOf(ticket, client.location));
    // The seat crossed the abort on the wire, and has been given up.
    if (leaving && (await leaving)) throw aborted();
    return seat;
  } catch (error) {
    throw signal?.aborted ? aborted() : error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

function seatOf({ id: ticketId }: PublicTicket, location: PublicLocation | null): Seat | undefined {
  const { ticket, room, match, reason } = location ?? {};
  if (ticket?.id === ticketId) return room && { ticketId, roomId: room.id, mode: room.mode };
  // The whole match went by before this client heard of it.
  if (match && !ticket) return { ticketId, roomId: match.roomId, mode: match.mode };
  throw new GatewayError(
    reason === 'expired' ? 'TICKET_EXPIRED' : 'TICKET_REMOVED',
    `the ticket was removed before it got a seat (${reason ?? 'replaced'}). Join again to keep waiting.`,
    { reason },
  );
}
