import type { Pace, Paced } from './pace.js';
import type { TicketTable } from './ticket-table.js';

/** Where to look for the other tickets of a match. */
export interface NeighbourQuery {
  /** The ticket that the match is built around. Only tickets compatible with it are found. */
  readonly anchor: number;
  /** The spread that each ticket accepts. */
  readonly windows: Float64Array;
  /** Whether to look only at higher ratings. */
  readonly upward?: boolean;
  /** A further test of each ticket. */
  readonly test?: (ticket: number) => boolean;
}

/** The first place in `tickets`, which are by rating, whose ticket is not below `ticket`. */
export function placeOf(table: TicketTable, tickets: readonly number[], ticket: number): number {
  // Tickets in openings have no rank.
  const key = ticket < table.waiting ? table.rank : table.rating;
  const wanted = key[ticket]!;
  let low = 0;
  for (let high = tickets.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (key[tickets[middle]!]! < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Tickets of one role or party size, by rating, with pointers that skip those already seated. */
class RatingList {
  readonly tickets: number[] = [];
  private readonly up: number[] = [];
  private readonly down: number[] = [];

  /** @param share - How many of its tickets a match could hold. */
  constructor(readonly share: number) {}

  add(ticket: number): void {
    const at = this.tickets.push(ticket) - 1;
    this.up.push(at + 1);
    this.down.push(at - 1);
  }

  /**
   * The nearest place from `start` whose ticket is free. If there is none, a place past the end.
   */
  free(start: number, upward: boolean, taken: Uint8Array): number {
    const { tickets } = this;
    const skips = upward ? this.up : this.down;
    let end = start;
    while (end >= 0 && end < tickets.length && taken[tickets[end]!]) end = skips[end]!;
    for (let at = start; at !== end;) {
      const next = skips[at]!;
      skips[at] = end;
      at = next;
    }
    return end;
  }
}

/**
 * Finds the free tickets nearest in rating. Each role and each size of party has its own list, so a
 * scarce kind is found however many others lie between.
 */
export class NeighbourIndex {
  private readonly soloLists: RatingList[];
  private readonly partyLists: RatingList[] = [];
  private readonly lists: RatingList[];
  private readonly spare: number;
  private readonly maxLooks: number;

  private constructor(
    private readonly table: TicketTable,
    private readonly taken: Uint8Array,
    private readonly pace: Pace,
    private readonly lent: NeighbourIndex | undefined,
  ) {
    const { capacity } = table.view.mode;
    const shares = table.roles?.layout.seats.map((seats) => 2 * seats);
    this.soloLists = (shares ?? [capacity]).map(
      (share) => new RatingList(Math.min(share, capacity)),
    );
    this.lists = [...this.soloLists];
    // A short queue is searched in full. In a long one, near neighbours are enough.
    this.spare = Math.min(48, Math.ceil(10_000 / table.queueLength) + 1);
    this.maxLooks = Math.max(4 * capacity, 48, Math.ceil(4_000_000 / (table.queueLength + 1)));
  }

  /** Indexes `tickets`, which are by rating. It also finds those in `lent`, without copying them. */
  static *of(
    tickets: readonly number[],
    table: TicketTable,
    taken: Uint8Array,
    pace: Pace,
    lent?: NeighbourIndex,
  ): Paced<NeighbourIndex> {
    const neighbours = new NeighbourIndex(table, taken, pace, lent);
    pace.steps += 100;
    yield* pace.over(tickets.length, 8, (from, to) => neighbours.insertFree(tickets, from, to));
    return neighbours;
  }

  /** Enough tickets of each kind to fill a match, nearest first. */
  around(query: NeighbourQuery): number[] {
    let found: number[] = [];
    for (let at = 0; at < this.lists.length; at++) {
      const mayRepeat = at < this.soloLists.length;
      found = this.merge(found, this.walk(this.lists[at]!, query), query.anchor, mayRepeat);
    }
    return this.lent ? this.merge(found, this.lent.around(query), query.anchor, false) : found;
  }

  private insertFree(tickets: readonly number[], from: number, to: number): void {
    for (let at = from; at < to; at++) if (!this.taken[tickets[at]!]) this.insert(tickets[at]!);
  }

  private insert(ticket: number): void {
    const { size, roles, view } = this.table;
    const players = size[ticket]!;
    if (players > 1) {
      if (!this.partyLists[players]) {
        this.partyLists[players] = new RatingList(Math.floor(view.mode.capacity / players));
        this.lists.push(this.partyLists[players]);
      }
      return this.partyLists[players].add(ticket);
    }
    const mask = roles ? roles.masks[roles.firstPlayer[ticket]!]! : 1;
    for (let role = 0; mask >> role; role++) {
      if (mask & (1 << role)) this.soloLists[role]!.add(ticket);
    }
  }

  private walk(list: RatingList, { anchor, windows, upward, test }: NeighbourQuery): number[] {
    const { table, taken } = this;
    const { rating } = table;
    const { tickets } = list;
    const centre = rating[anchor]!;
    const start = placeOf(table, tickets, anchor);
    const found: number[] = [];
    let above = list.free(start, true, taken);
    let below = upward ? -1 : list.free(start - 1, false, taken);
    let looks = 0;
    while (found.length < list.share + this.spare && looks++ < this.maxLooks) {
      const rise = above < tickets.length ? rating[tickets[above]!]! - centre : Infinity;
      const fall = below >= 0 ? centre - rating[tickets[below]!]! : Infinity;
      const distance = Math.min(rise, fall);
      if (distance > windows[anchor]! || distance === Infinity) break;
      const ticket = tickets[rise < fall ? above : below]!;
      if (rise < fall) above = list.free(above + 1, true, taken);
      else below = list.free(below - 1, false, taken);
      if (ticket === anchor || distance > windows[ticket]! || !table.areCompatible(anchor, ticket))
        continue;
      if (!test || test(ticket)) found.push(ticket);
    }
    this.pace.steps += 10 + looks * (table.anyHasTests ? 5 : 2);
    return found;
  }

  private merge(first: number[], second: number[], anchor: number, mayRepeat: boolean): number[] {
    if (first.length === 0) return second;
    if (second.length === 0) return first;
    const { rating } = this.table;
    const centre = rating[anchor]!;
    const merged: number[] = [];
    let next = 0;
    for (const ticket of second) {
      const distance = Math.abs(rating[ticket]! - centre);
      while (next < first.length && Math.abs(rating[first[next]!]! - centre) <= distance) {
        merged.push(first[next++]!);
      }
      // A player with several roles is in several lists, and must be returned once. A duplicate has
      // the same distance, so only the end of the merged list needs to be searched.
      let at = mayRepeat ? merged.length - 1 : -1;
      while (at >= 0 && merged[at] !== ticket) {
        at = Math.abs(rating[merged[at]!]! - centre) < distance ? -1 : at - 1;
      }
      if (at < 0) merged.push(ticket);
    }
    while (next < first.length) merged.push(first[next++]!);
    return merged;
  }
}
