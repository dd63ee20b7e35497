import { freezeJson } from '@lobby-sdk/core';
import type { Mode } from '../lobby/settings.js';
import { sortedMap, type SortedMap } from '../ordering/sorted-map.js';
import { inMode, type TicketRecord } from './ticket.js';

/** Tickets in order of their wait. */
export type Line = SortedMap<TicketRecord, undefined>;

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
  /** Tickets that only a search can seat. */
  private readonly searched: Line = sortedMap(byWait);

  constructor(private readonly mode: Mode) {}

  add(ticket: TicketRecord): void {
    this.lineOf(ticket).set(freezeJson(inMode(ticket, this.mode.name)), undefined);
    this.size++;
  }

  delete(ticket: TicketRecord): void {
    this.lineOf(ticket).delete(ticket);
    this.size--;
  }

  /** Every ticket, longest wait first. */
  all(): TicketRecord[] {
    const lines = [this.searched, ...this.lines.values()].filter((line) => line.size > 0);
    if (lines.length === 1) return lines[0]!.keysArray();
    return ([] as TicketRecord[]).concat(...lines.map((line) => line.keysArray())).sort(byWait);
  }

  private lineOf({ players: { length: size } }: TicketRecord): Line {
    if (!this.mode.strategy.place && size < this.mode.shape.capacity) return this.searched;
    let line = this.lines.get(size);
    if (!line) this.lines.set(size, (line = sortedMap(byWait)));
    return line;
  }
}
