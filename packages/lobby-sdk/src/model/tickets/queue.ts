import type { RecordRef } from '@lobby-sdk/core';
import { freezeJson, sortedMap, type SortedMap } from '@lobby-sdk/core/internal';
import type { Mode } from '../settings.js';
import { inMode, type TicketRecord } from './ticket.js';

const SLACK = 1024;

/** Tickets in order of their wait. */
export type Line = SortedMap<TicketRecord, undefined>;

/**
 * A queued ticket as one mode sees it. The entry is stale once its record is replaced or deleted.
 */
export interface Arrival {
  readonly ticket: TicketRecord;
  readonly record: TicketRecord;
  readonly ref: RecordRef<TicketRecord>;
}

export const isCurrent = ({ ref, record }: Arrival): boolean => ref.value === record;

/** Longest wait first, with `priority` counted as time waited. */
export function byWait(a: TicketRecord, b: TicketRecord): number {
  return a.enqueuedAt - (a.priority ?? 0) - (b.enqueuedAt - (b.priority ?? 0)) || a.order - b.order;
}

/** One mode's tickets that have no seat. */
export class TicketQueue {
  size = 0;
  /**
   * Tickets that are placed one by one, in a line for each party size, so that finding the oldest
   * that fits never walks past those that do not.
   */
  readonly lines = new Map<number, Line>();
  /**
   * Tickets that cannot be matched just now. They are kept out of `lines`, so that later refills do
   * not have to skip them again.
   */
  readonly parked = new Map<string, TicketRecord>();
  readonly parkedOwners = new Set<string>();
  // Entries are removed lazily. A search reads the whole queue anyway and seats most of it, so
  // deleting a ticket only leaves a stale entry to skip.
  private arrivals: Arrival[] = [];
  /** Entries that belong before the end of the list, such as requeued tickets. */
  private latecomers: Arrival[] = [];

  constructor(private readonly mode: Mode) {}

  add(record: TicketRecord, ref: RecordRef<TicketRecord>): void {
    const ticket = freezeJson(inMode(record, this.mode.name));
    this.lineOf(ticket)?.set(ticket, undefined);
    const last = this.arrivals.at(-1);
    const list = !last || byWait(last.ticket, ticket) < 0 ? this.arrivals : this.latecomers;
    list.push({ ticket, record, ref });
    this.size++;
  }

  delete(record: TicketRecord): void {
    this.lineOf(record)?.delete(record);
    if (this.parked.size > 0) this.parked.delete(record.id);
    this.size--;
    const held = this.arrivals.length + this.latecomers.length;
    if (this.size === 0) [this.arrivals, this.latecomers] = [[], []];
    else if (held > 4 * this.size + SLACK) {
      this.arrivals = this.inOrder().filter(isCurrent);
    }
  }

  /**
   * Every entry, longest wait first. Skip those that are not {@link isCurrent}. The returned list
   * only ever grows at its end, so it can be read a slice at a time.
   */
  inOrder(): readonly Arrival[] {
    if (this.latecomers.length > 0) {
      const late = this.latecomers.filter(isCurrent).sort((a, b) => byWait(a.ticket, b.ticket));
      this.arrivals = merge(this.arrivals, late);
      this.latecomers = [];
    }
    return this.arrivals;
  }

  park(ticket: TicketRecord): void {
    this.lineOf(ticket)!.delete(ticket);
    this.parked.set(ticket.id, ticket);
  }

  unpark(ticketId: string): void {
    const ticket = this.parked.get(ticketId);
    if (this.parked.delete(ticketId)) this.lineOf(ticket!)!.set(ticket!, undefined);
  }

  private lineOf({ players: { length: size } }: TicketRecord): Line | undefined {
    if (!this.mode.strategy.place && size < this.mode.shape.capacity) return undefined;
    let line = this.lines.get(size);
    if (!line) this.lines.set(size, (line = sortedMap(byWait)));
    return line;
  }
}

/**
 * Merges two sorted lists. A binary search places each late entry, so few tickets of a long list
 * are read.
 */
function merge(sorted: readonly Arrival[], late: readonly Arrival[]): Arrival[] {
  const merged: Arrival[] = [];
  let taken = 0;
  for (const arrival of late) {
    let [low, high] = [taken, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (byWait(sorted[middle]!.ticket, arrival.ticket) < 0) low = middle + 1;
      else high = middle;
    }
    while (taken < low) merged.push(sorted[taken++]!);
    // Undoing a change adds the same ticket again, which makes its old entries current too. They
    // are dropped here, so that the ticket is listed once.
    while (taken < sorted.length && sorted[taken]!.ticket.id === arrival.ticket.id) taken++;
    if (merged.at(-1)?.ticket.id !== arrival.ticket.id) merged.push(arrival);
  }
  return merged.concat(sorted.slice(taken));
}
