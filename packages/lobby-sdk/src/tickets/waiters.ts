import { LobbyError, type Commit } from '@lobby-sdk/core';
import { LEASE_TABLE } from '@lobby-sdk/core/internal';
import type { LobbyEvent } from '../events/stored.js';
import type { Seat } from '../lobby/lobby.js';
import { isFinal, type Session } from '../lobby/session.js';
import { isRoom, ticketIn, type RoomRecord } from '../rooms/room.js';
import { removeQueued } from './removal.js';
import type { RemovalReason, TicketRecord } from './ticket.js';

interface Waiter {
  readonly playerId: string;
  readonly signal: AbortSignal | undefined;
  readonly resolve: (seat: Seat) => void;
  readonly reject: (error: unknown) => void;
  readonly cleanUp: () => void;
}

export function seatIn(room: Pick<RoomRecord, 'id' | 'mode'>, ticketId: string): Seat {
  return { ticketId, roomId: room.id, mode: room.mode };
}

/** The `join` calls on this process whose tickets are still queued. */
export class Waiters {
  private readonly byTicket = new Map<string, Waiter[]>();

  constructor(private readonly session: Session) {
    session.partition.subscribe({
      onEvent: (event) => this.byTicket.size > 0 && this.hear(event as LobbyEvent),
      onCommit: (commit) => this.byTicket.size > 0 && this.adoptOrphans(commit),
      onLoad: () => this.settleFromState(),
      onFailure: (error) => isFinal(error) && this.rejectAll(error),
    });
  }

  wait(ticket: TicketRecord, signal: AbortSignal | undefined): Promise<Seat> {
    const { partition } = this.session;
    partition.watch();
    return new Promise((resolve, reject) => {
      const release = partition.hold();
      const abort = (): void => this.abort(ticket.id, waiter, signal!);
      const cleanUp = (): void => {
        release();
        signal?.removeEventListener('abort', abort);
      };
      const waiter = { playerId: ticket.players[0]!.id, signal, resolve, reject, cleanUp };
      const others = this.byTicket.get(ticket.id);
      if (others) others.push(waiter);
      else this.byTicket.set(ticket.id, [waiter]);
      if (signal?.aborted) abort();
      else signal?.addEventListener('abort', abort);
    });
  }

  /** Their tickets stay for the reconnect window, so that a `join` elsewhere can resume them. */
  close(): void {
    const message =
      'the lobby closed while this join was waiting. Repeat it on another process to keep the place.';
    this.rejectAll(new LobbyError('CLOSED', message));
  }

  private rejectAll(error: LobbyError): void {
    for (const ticketId of this.byTicket.keys()) this.settle(ticketId, error);
  }

  private hear(event: LobbyEvent): void {
    if (event.type === 'removed') this.settle(event.ticket.id, () => removed(event.reason));
    else if (event.type === 'seated') {
      const room = { id: event.roomId, mode: event.mode };
      for (const { id } of event.tickets) this.settle(id, seatIn(room, id));
    }
  }

  private settle(ticketId: string, given: Seat | Error | (() => Error)): void {
    const waiters = this.byTicket.get(ticketId);
    if (!waiters) return;
    this.byTicket.delete(ticketId);
    const outcome = typeof given === 'function' ? given() : given;
    for (const waiter of waiters) {
      waiter.cleanUp();
      if (outcome instanceof Error) waiter.reject(outcome);
      else waiter.resolve({ ...outcome });
    }
  }

  // If a seat came first, the join has already resolved with it.
  private abort(ticketId: string, waiter: Waiter, signal: AbortSignal): void {
    this.session
      .run(
        (tx) => {
          const ticket = tx.queued(ticketId);
          // A repeat of the join, here or elsewhere, still wants the ticket.
          const isWanted = this.byTicket.get(ticketId)?.some((other) => !other.signal?.aborted);
          const isOurs = ticket?.owner === tx.partition.processId;
          if (ticket && isOurs && !isWanted) removeQueued(tx, ticket, 'aborted');
          return ticket !== undefined;
        },
        (wasQueued) => {
          if (!wasQueued) return;
          const others = this.byTicket.get(ticketId)?.filter((other) => other !== waiter) ?? [];
          if (others.length > 0) this.byTicket.set(ticketId, others);
          else this.byTicket.delete(ticketId);
          waiter.cleanUp();
          waiter.reject(aborted(signal));
        },
      )
      .catch((error: LobbyError) => {
        waiter.cleanUp();
        waiter.reject(aborted(signal));
        // The ticket must still go, or this process's lease would keep it in the queue.
        this.session.retry(error, () => this.abort(ticketId, waiter, signal));
      });
  }

  private settleFromState(): void {
    const { tx, partition } = this.session;
    for (const [ticketId, [waiter]] of this.byTicket) {
      if (tx.queued(ticketId)) continue;
      const { playerId } = waiter!;
      const holder = tx.placeOf(playerId);
      const room = holder ?? partition.records.index(tx.tables.ended).lastMatchOf(playerId);
      if (room && isRoom(room) && ticketIn(room, playerId)?.id === ticketId) {
        this.settle(ticketId, seatIn(room, ticketId));
      } else
        this.settle(ticketId, removed(partition.records.get(tx.tables.removals, playerId)?.reason));
    }
  }

  /** A `join` repeated elsewhere moved the ticket there; if that process is lost, take it back. */
  private adoptOrphans({ changes }: Commit): void {
    const { tx, partition } = this.session;
    const isLost = (owner: string | undefined): boolean =>
      owner !== undefined && owner !== partition.processId && !partition.isAlive(owner);
    if (!changes.some(({ table, key, value }) => table === LEASE_TABLE && value && isLost(key)))
      return;
    for (const ticketId of this.byTicket.keys()) {
      if (!isLost(tx.queued(ticketId)?.owner)) continue;
      this.session.runInBackground(() => {
        const ticket = tx.queued(ticketId);
        if (!ticket || !isLost(ticket.owner)) return;
        tx.base.put(tx.tables.queue, ticketId, { ...ticket, owner: tx.base.lease() });
      });
    }
  }
}

export function aborted({ reason }: AbortSignal): LobbyError {
  const message = 'the join was aborted by its signal before it had a seat.';
  return new LobbyError('ABORTED', message, { cause: reason });
}

function removed(reason: RemovalReason | undefined): LobbyError {
  const details = { reason };
  if (reason === 'expired') {
    const message = 'no seat was found before the ticket expired. Join again to keep waiting.';
    return new LobbyError('TICKET_EXPIRED', message, { details });
  }
  const why = reason ?? 'the store lost it';
  const message = `the ticket was removed before it got a seat (${why}). Join again to keep waiting.`;
  return new LobbyError('TICKET_REMOVED', message, { details });
}
