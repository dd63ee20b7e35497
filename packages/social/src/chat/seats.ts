import { LobbyError, type Table, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { addressOf, type ChannelKind } from '../channels/names.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../part/durations.js';
import { logOf, logs } from './log.js';

// A process lease would cost each channel a commit a second, which 100,000 channels cannot afford.
const RENEW_MS = 10 * MINUTE_MS;
const LAPSE_MS = 30 * MINUTE_MS;

/** How long a channel that nobody is in keeps its messages. */
const KEPT_MS: Record<ChannelKind, number> = {
  open: 0,
  match: HOUR_MS,
  team: HOUR_MS,
  party: DAY_MS,
  inbox: 7 * DAY_MS,
  clan: 365 * DAY_MS,
};

/** A player's membership: the process that holds their listener, and which of its joins that was. */
export interface Seat {
  readonly host: string;
  readonly join: number;
}

interface Host {
  readonly renewedAt: number;
  readonly seats: number;
}

export const seats: Table<Seat> = { name: 'seats' };

export const isSameSeat = (a: Seat | undefined, b: Seat): boolean =>
  a?.join === b.join && a.host === b.host;

/** The commands that seat players in a channel, and free the seats of processes that died. */
export class Seating {
  readonly hosts: Table<Host>;

  constructor(
    readonly hostId: string,
    private readonly limits: { maxMembers: number; reconnectMs: number },
    isListening: (channel: string, playerId: string) => boolean,
  ) {
    this.hosts = {
      name: 'hosts',
      deadline: {
        dueAt: ({ renewedAt }, id) => renewedAt + (id === hostId ? RENEW_MS : LAPSE_MS),
        onDue: (tx, host, id) => {
          tx.put(this.hosts, id, { ...host, renewedAt: tx.now });
          this.vacateHost(tx, id, (playerId) => id === hostId && isListening(tx.key, playerId));
        },
      },
    };
  }

  take(tx: Transaction, playerId: string, seat: Seat): void {
    const { maxMembers } = this.limits;
    if (!this.free(tx, playerId) && tx.count(seats) >= maxMembers) {
      const message = `${quote(tx.key)} already holds ${maxMembers} players. Join another channel, or raise maxMembers.`;
      throw new LobbyError('CHANNEL_FULL', message);
    }
    const others = tx.get(this.hosts, seat.host)?.seats ?? 0;
    tx.put(this.hosts, seat.host, { renewedAt: tx.now, seats: others + 1 });
    tx.put(seats, playerId, seat);
    tx.put(logs, '', { ...logOf(tx), closesAt: undefined });
  }

  /** @returns Whether they had a seat. */
  vacate(tx: Transaction, playerId: string, mayReturn: boolean): boolean {
    if (!this.free(tx, playerId)) return false;
    if (mayReturn) tx.put(logs, '', { ...logOf(tx), heldUntil: tx.now + this.limits.reconnectMs });
    closeIfEmpty(tx);
    return true;
  }

  vacateHost(tx: Transaction, hostId: string, spare?: (playerId: string) => boolean): void {
    for (const [playerId, { host }] of tx.entries(seats)) {
      if (host === hostId && !spare?.(playerId)) this.vacate(tx, playerId, true);
    }
  }

  private free(tx: Transaction, playerId: string): boolean {
    const seat = tx.get(seats, playerId);
    if (!seat) return false;
    const host = tx.get(this.hosts, seat.host)!;
    if (host.seats === 1) tx.delete(this.hosts, seat.host);
    else tx.put(this.hosts, seat.host, { ...host, seats: host.seats - 1 });
    tx.delete(seats, playerId);
    return true;
  }
}

/** Deletes a channel that has no members, now or when its history has been kept long enough. */
export function closeIfEmpty(tx: Transaction): void {
  if (tx.count(seats) > 0) return;
  const log = logOf(tx);
  const keptMs = log.seq === 0 ? 0 : KEPT_MS[addressOf(tx.key).kind];
  const closesAt = Math.max(tx.now + keptMs, log.heldUntil ?? 0);
  if (closesAt <= tx.now) tx.erase();
  else tx.put(logs, '', { ...log, closesAt });
}
