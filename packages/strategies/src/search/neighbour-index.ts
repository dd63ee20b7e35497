import type { Pace, Paced } from './pace.js';
import type { Roster } from './roster.js';

/** Where to look for the other tickets of a match. */
export interface Outlook {
  /** The ticket that the match is built around. Those found get on with it. */
  readonly anchor: number;
  /** The spread that each ticket accepts. */
  readonly windows: Float64Array;
  /** Whether to look only at higher ratings. */
  readonly upward?: boolean;
  /** A further test of each ticket. */
  readonly test?: (ticket: number) => boolean;
}

/** The first place in `tickets`, which are by rating, whose ticket is not below `ticket`. */
export function placeOf(roster: Roster, tickets: readonly number[], ticket: number): number {
  // Tickets in openings have no rank.
  const key = ticket < roster.waiting ? roster.rank : roster.rating;
  const wanted = key[ticket]!;
  let low = 0;
  for (let high = tickets.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (key[tickets[middle]!]! < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Tickets of one kind, by rating, with short cuts over those that have been taken. */
class Shelf {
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

  /** The nearest place from `start` whose ticket is free, or one just off the shelf. */
  free(start: number, upward: boolean, taken: Uint8Array): number {
    const { tickets } = this;
    const links = upward ? this.up : this.down;
    let end = start;
    while (end >= 0 && end < tickets.length && taken[tickets[end]!]) end = links[end]!;
    for (let at = start; at !== end;) {
      const next = links[at]!;
      links[at] = end;
      at = next;
    }
    return end;
  }
}

/**
 * Finds the free tickets nearest in rating. Each role and each size of party has its own shelf, so
 * a scarce kind is found however many others lie between.
 */
export class Neighbours {
  private readonly soloShelves: Shelf[];
  private readonly partyShelves: Shelf[] = [];
  private readonly shelves: Shelf[];
  private readonly spare: number;
  private readonly patience: number;

  private constructor(
    private readonly roster: Roster,
    private readonly taken: Uint8Array,
    private readonly pace: Pace,
    private readonly lent: Neighbours | undefined,
  ) {
    const { capacity, teams } = roster.view.mode;
    const shares = roster.roles?.layout.seats.map((seats) => 2 * seats * (teams?.length ?? 1));
    this.soloShelves = (shares ?? [capacity]).map((share) => new Shelf(Math.min(share, capacity)));
    this.shelves = [...this.soloShelves];
    // A short queue is searched in full. In a long one, near neighbours are enough.
    this.spare = Math.min(48, Math.ceil(10_000 / roster.waiting) + 1);
    this.patience = Math.max(4 * capacity, 48, Math.ceil(4_000_000 / (roster.waiting + 1)));
  }

  /** Indexes `tickets`, which are by rating. It also finds those in `lent`, without copying them. */
  static *of(
    tickets: readonly number[],
    roster: Roster,
    taken: Uint8Array,
    pace: Pace,
    lent?: Neighbours,
  ): Paced<Neighbours> {
    const neighbours = new Neighbours(roster, taken, pace, lent);
    pace.steps += 100;
    yield* pace.over(tickets.length, 8, (from, to) => neighbours.shelveFree(tickets, from, to));
    return neighbours;
  }

  /** Enough tickets of each kind to fill a match, nearest first. */
  around(outlook: Outlook): number[] {
    let found: number[] = [];
    for (let at = 0; at < this.shelves.length; at++) {
      const mayRepeat = at < this.soloShelves.length;
      found = this.merge(found, this.walk(this.shelves[at]!, outlook), outlook.anchor, mayRepeat);
    }
    return this.lent ? this.merge(found, this.lent.around(outlook), outlook.anchor, false) : found;
  }

  private shelveFree(tickets: readonly number[], from: number, to: number): void {
    for (let at = from; at < to; at++) if (!this.taken[tickets[at]!]) this.shelve(tickets[at]!);
  }

  private shelve(ticket: number): void {
    const { size, roles, view } = this.roster;
    const players = size[ticket]!;
    if (players > 1) {
      if (!this.partyShelves[players]) {
        this.partyShelves[players] = new Shelf(Math.floor(view.mode.capacity / players));
        this.shelves.push(this.partyShelves[players]);
      }
      return this.partyShelves[players].add(ticket);
    }
    const mask = roles ? roles.masks[roles.firstPlayer[ticket]!]! : 1;
    for (let role = 0; mask >> role; role++) {
      if (mask & (1 << role)) this.soloShelves[role]!.add(ticket);
    }
  }

  private walk(shelf: Shelf, { anchor, windows, upward, test }: Outlook): number[] {
    const { roster, taken } = this;
    const { rating } = roster;
    const { tickets } = shelf;
    const centre = rating[anchor]!;
    const start = placeOf(roster, tickets, anchor);
    const found: number[] = [];
    let above = shelf.free(start, true, taken);
    let below = upward ? -1 : shelf.free(start - 1, false, taken);
    let looks = 0;
    while (found.length < shelf.share + this.spare && looks++ < this.patience) {
      const rise = above < tickets.length ? rating[tickets[above]!]! - centre : Infinity;
      const fall = below >= 0 ? centre - rating[tickets[below]!]! : Infinity;
      const distance = Math.min(rise, fall);
      if (distance > windows[anchor]! || distance === Infinity) break;
      const ticket = tickets[rise < fall ? above : below]!;
      if (rise < fall) above = shelf.free(above + 1, true, taken);
      else below = shelf.free(below - 1, false, taken);
      if (ticket === anchor || distance > windows[ticket]! || !roster.getOn(anchor, ticket))
        continue;
      if (!test || test(ticket)) found.push(ticket);
    }
    this.pace.steps += 10 + looks * (roster.hasPicky ? 5 : 2);
    return found;
  }

  private merge(first: number[], second: number[], anchor: number, mayRepeat: boolean): number[] {
    if (first.length === 0) return second;
    if (second.length === 0) return first;
    const { rating } = this.roster;
    const centre = rating[anchor]!;
    const merged: number[] = [];
    let next = 0;
    for (const ticket of second) {
      const distance = Math.abs(rating[ticket]! - centre);
      while (next < first.length && Math.abs(rating[first[next]!]! - centre) <= distance) {
        merged.push(first[next++]!);
      }
      // A flexible player is on several shelves. A repeat is among the last, at the same distance.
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
