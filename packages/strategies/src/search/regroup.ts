import { LaneIndexes } from './lane-indexes.js';
import type { Lane } from './lanes.js';
import { seatInBestLane } from './late-matches.js';
import type { Group } from './lineup-builder.js';
import { placeOf } from './neighbour-index.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

// How many planned matches a ticket that was left out may try to enter.
const MATCHES_TRIED = 3;
// The same limit over all its lanes, so that one ticket cannot use up the steps of the whole pass.
const MATCHES_TRIED_IN_ALL = 48;
// The work that a pass may spend on finding two matches where it had planned one.
const DOUBLING_STEPS = 300_000;
// The work that it may spend on long waiters, beside a little for each ticket.
const FAVOURING_STEPS = 1_000_000;

const NONE: readonly number[] = [];

/** Takes planned matches apart for the sake of the tickets that were left out. */
export class Regrouping {
  private readonly indexes: LaneIndexes;
  private readonly seatedIn = new Map<readonly number[], number[]>();

  constructor(private readonly plan: Plan) {
    this.indexes = new LaneIndexes(plan);
  }

  /** Seats more players, where a planned match holds someone whom a second match needs. */
  *doubleUp(): Paced {
    const { table, pace, taken, capacity } = this.plan;
    let free = 0;
    for (let ticket = 0; ticket < table.waiting && free < capacity; ticket++) {
      if (!taken[ticket]) free += table.size[ticket]!;
    }
    if (free < capacity) return;

    const stopAt = pace.steps + DOUBLING_STEPS;
    for (let ticket = 0; ticket < table.waiting && pace.steps < stopAt; ticket++) {
      if (taken[ticket]) continue;
      for (const [lane, match] of yield* this.matchesNear(ticket)) {
        // Doubling may leave a member out, which nobody overdue should risk.
        if (match.members.some((member) => table.isOverdue(member))) continue;
        if (taken[ticket] || pace.steps >= stopAt) break;
        yield* this.splitInTwo(match, ticket, lane, stopAt);
      }
    }
  }

  /**
   * Lets each ticket that was left out, longest wait first, take the place of later arrivals in a
   * nearby match. This is what keeps anyone from starving.
   */
  *favourLongWaits(): Paced {
    const { plan } = this;
    const { table, taken, pace } = plan;
    const { age } = table;
    const displaced = new Set<number>();
    // Those whom this does not reach are nearer the front by the next pass.
    const stopAt = pace.steps + FAVOURING_STEPS + 20 * table.waiting;

    for (let ticket = 0; ticket < table.waiting && pace.steps < stopAt; ticket++) {
      if (taken[ticket]) continue;
      if (displaced.has(ticket)) yield* seatInBestLane(plan, ticket, this.indexes, {});
      for (const [lane, match] of yield* this.matchesNear(ticket)) {
        if (taken[ticket]) break;
        const older = match.members.filter((member) => age[member]! >= age[ticket]!);
        const newer = match.members.filter((member) => age[member]! < age[ticket]!);
        if (newer.length === 0 || !older.every((one) => plan.playsIn(one, lane))) continue;
        newer.sort((a, b) => a - b);
        const others = yield* this.freeAround(ticket, lane);
        const group = this.find([ticket, ...older], [...newer, ...others], lane);
        if (group) {
          plan.remove(match);
          plan.add(group);
          for (const member of newer) if (!taken[member]) displaced.add(member);
        }
        if (pace.due()) yield;
      }
    }
  }

  /** Replaces a match with two if it can: one around `ticket`, and one around a member. */
  private *splitInTwo(match: Group, ticket: number, lane: Lane, stopAt: number): Paced {
    const { plan } = this;
    const free = yield* this.freeAround(ticket, lane);
    // First try with every member of the match available. If the result leaves out the member who
    // is kept back below, it can be reused without another search.
    const widest = this.find([ticket], [...free, ...match.members], lane);
    if (plan.pace.due()) yield;
    if (!widest) return;

    for (const kept of match.members) {
      if (plan.pace.steps >= stopAt) return;
      const spare = match.members.filter((member) => member !== kept);
      let first = widest.members.includes(kept) ? undefined : widest;
      const branches = yield* this.indexes.branchesNear(kept, plan.table.window);
      for (const home of [...plan.table.lanesOf[kept]!, ...branches]) {
        if (plan.pace.steps >= stopAt + DOUBLING_STEPS) return;
        if (!home.promising) continue;
        if (plan.pace.due()) yield;
        const near = yield* this.freeAround(kept, home);
        if (!this.couldFill(ticket, free, near)) continue;
        first ??= this.find([ticket], [...free, ...spare], lane);
        if (!first) break;
        const { members } = first;
        const rest = [...spare, ...near].filter((other) => !members.includes(other));
        const second = this.find([kept], rest, home);
        if (plan.pace.due()) yield;
        if (!second) continue;
        plan.remove(match);
        plan.add(first);
        return plan.add(second);
      }
      if (plan.pace.due()) yield;
    }
  }

  /** Whether these free tickets hold the players that one more match needs. */
  private couldFill(ticket: number, some: readonly number[], more: readonly number[]): boolean {
    const { table, capacity, pace } = this.plan;
    let players = table.size[ticket]!;
    for (let at = 0; at < some.length && players < capacity; at++)
      players += table.size[some[at]!]!;
    for (let at = 0; at < more.length && players < capacity; at++) {
      if (more[at] !== ticket && !some.includes(more[at]!)) players += table.size[more[at]!]!;
    }
    pace.steps += 10 + some.length + more.length;
    return players >= capacity;
  }

  private find(required: number[], optional: number[], lane: Lane): Group | undefined {
    const { table, finder, capacity, pace } = this.plan;
    const inLane = optional.filter((ticket) => this.plan.playsIn(ticket, lane));
    pace.steps += 50 + 5 * optional.length;
    return finder.find({
      candidates: [...required, ...inLane],
      required: required.length,
      windows: table.window,
      fewest: capacity,
      inOrder: true,
    });
  }

  private *freeAround(anchor: number, lane: Lane): Paced<number[]> {
    const neighbours = yield* this.indexes.of(lane);
    return neighbours.around({ anchor, windows: this.plan.table.window });
  }

  /** The planned matches nearest in rating to a ticket and within its window, in each lane. */
  private *matchesNear(ticket: number): Paced<[Lane, Group][]> {
    const { table, pace, capacity } = this.plan;
    const found: [Lane, Group][] = [];
    for (const lane of table.lanesOf[ticket]!) {
      if (found.length >= MATCHES_TRIED_IN_ALL) break;
      if (lane.promising && lane.players !== capacity) {
        const own = yield* this.seated(lane.tickets);
        const lent = lane.lender ? yield* this.seated(lane.lender.tickets) : NONE;
        for (const match of this.nearest(ticket, own, lent)) found.push([lane, match]);
      }
      // A ticket that plays anywhere can also enter the matches of those who name a region.
      if (lane.branchTickets) {
        for (const match of this.nearest(ticket, yield* this.seated(lane.branchTickets), NONE)) {
          const branch = this.branchOf(lane, match);
          if (branch) found.push([branch, match]);
        }
      }
      if (pace.due()) yield;
    }
    pace.steps += 10;
    if (pace.due()) yield;
    return found;
  }

  /** Those of `tickets` that had a seat when this was first asked. */
  private *seated(tickets: readonly number[]): Paced<number[]> {
    const { pace, taken } = this.plan;
    const seated =
      this.seatedIn.get(tickets) ?? (yield* pace.filter(tickets, (other) => taken[other] === 1));
    this.seatedIn.set(tickets, seated);
    return seated;
  }

  /** The nearest few planned matches that hold a ticket of either list. Both are by rating. */
  private nearest(ticket: number, own: readonly number[], lent: readonly number[]): Group[] {
    const { table, pace, groupOf, capacity } = this.plan;
    const { rating, window } = table;
    const walks: { seated: readonly number[]; at: number; step: number }[] = [];
    for (const seated of lent.length > 0 ? [own, lent] : [own]) {
      const at = placeOf(table, seated, ticket);
      walks.push({ seated, at, step: 1 }, { seated, at: at - 1, step: -1 });
    }
    const distance = ({ seated, at }: (typeof walks)[number]) =>
      at >= 0 && at < seated.length ? Math.abs(rating[seated[at]!]! - rating[ticket]!) : Infinity;

    const matches: Group[] = [];
    for (let looks = 0; matches.length < MATCHES_TRIED && looks < 4 * capacity; looks++) {
      let walk = walks[0]!;
      for (const other of walks) if (distance(other) < distance(walk)) walk = other;
      if (distance(walk) > window[ticket]! || distance(walk) === Infinity) break;
      const match = groupOf[walk.seated[walk.at]!];
      walk.at += walk.step;
      if (match && !matches.includes(match)) matches.push(match);
    }
    pace.steps += 20 + 10 * capacity * matches.length;
    return matches;
  }

  /** A branch of `trunk` in which all of a match can play. */
  private branchOf(trunk: Lane, { members }: Group): Lane | undefined {
    const { plan } = this;
    const { lanesOf, homeOf } = plan.table;
    const named = members.find((member) => homeOf[member]!.trunk);
    if (named === undefined) return undefined;
    return lanesOf[named]!.find(
      (lane) => lane.trunk === trunk && members.every((member) => plan.playsIn(member, lane)),
    );
  }
}
