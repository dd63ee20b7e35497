import {
  shortStartInMs,
  waitedMs,
  type Opening,
  type SearchView,
  type Ticket,
} from '@lobby-sdk/core';
import { LaneIndexes } from './lane-indexes.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

/** Past these, searching the whole queue again is cheaper. */
const MOST_NEWCOMERS = 500;
const MOST_LANES = 64;
const LARGEST_SHARE = 0.25;

/** When time alone could first change the answer for each row of a table that has no seat. */
export function* changeTimesOf({ table, pace, taken }: Plan): Paced<Float64Array> {
  const { ruleSet, tickets, waited, waiting } = table;
  const { now, mode } = table.view;
  const times = new Float64Array(tickets.length - 1).fill(Infinity);
  yield* pace.over(times.length, 5 * ruleSet.rules.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const ticket = tickets[at]!;
      if (taken[at]) continue;
      times[at] = now + ruleSet.relaxesAfterMs(ticket, waited[at]!) - waited[at]!;
      const startsAt = now + shortStartInMs(ticket, mode, now);
      if (at < waiting && startsAt > now) times[at] = Math.min(times[at]!, startsAt);
    }
  });
  return times;
}

export function earliest(times: Float64Array): number {
  let first = Infinity;
  for (let at = 0; at < times.length; at++) if (times[at]! < first) first = times[at]!;
  return first;
}

/**
 * A long queue in which the last whole search left no match to make. Any new match must then hold a ticket that has come or been
 * relaxed since, so only those and their neighbours need a search. That search's table serves to find the neighbours.
 */
export class StandingQueue {
  private readonly indexes: LaneIndexes;
  /** The tickets that the table lacks or has outdated rows for, and that have been searched. Each has when it next changes. */
  private newcomers = new Map<Ticket, number>();
  private now: number;

  /** @param mayFindMore - Whether the whole search asked to be repeated. That is done at the first tick which brings no change. */
  constructor(
    private readonly plan: Plan,
    private readonly changeTimes: Float64Array,
    private readonly mayFindMore: boolean,
  ) {
    this.indexes = new LaneIndexes(plan);
    this.now = plan.table.view.now;
  }

  get nextChangeAt(): number {
    return this.mayFindMore
      ? this.now
      : Math.min(earliest(this.changeTimes), ...this.newcomers.values());
  }

  /** The part of a later view that could hold a match, or `undefined` if all of it must be searched. */
  *ticketsToSearch(view: SearchView): Paced<Ticket[] | undefined> {
    const { plan, changeTimes } = this;
    const { table } = plan;
    const hasRelaxedOpening = earliest(changeTimes.subarray(table.waiting)) <= view.now;
    if (view.now < this.now || hasRelaxedOpening || !areSame(view.openings, table.view.openings))
      return undefined;
    this.now = view.now;
    const newcomers = this.newcomersIn(view);
    const changed = newcomers?.filter((ticket) => !(this.newcomers.get(ticket)! > view.now));
    if (!changed || (changed.length === 0 && this.mayFindMore)) return undefined;

    const rows = new Set<number>();
    for (const ticket of changed) {
      const { row, lanes } = table.probe(ticket, view.now);
      if (lanes.length > MOST_LANES || rows.size > LARGEST_SHARE * view.tickets.length)
        return undefined;
      const windows = table.hasOverdue || table.isOverdue(row) ? table.limit : table.window;
      for (const lane of lanes)
        for (const near of (yield* this.indexes.of(lane)).around({ anchor: row, windows }))
          rows.add(near);
      if (plan.pace.due()) yield;
    }
    const neighbours = [...rows].sort((a, b) => a - b).map((row) => table.tickets[row]!);
    return [...neighbours, ...newcomers!].sort(
      (a, b) => waitedMs(b, view.now) - waitedMs(a, view.now),
    );
  }

  /** Call it with the search of what `ticketsToSearch` gave. If that seated anyone, the newcomers are searched once more. */
  searched({ table, taken }: Plan, changeTimes: Float64Array): void {
    const isSettled = !taken.includes(1);
    this.newcomers = new Map(
      isSettled ? table.view.tickets.map((ticket, row) => [ticket, changeTimes[row]!]) : [],
    );
  }

  /**
   * Walks the old queue beside the new one, which are in the same order. Rows that have gone or are outdated are marked as taken.
   * @returns The tickets that have no current row, unless there are too many.
   */
  private newcomersIn({ tickets, now }: SearchView): Ticket[] | undefined {
    const {
      plan: { table, taken },
      changeTimes,
    } = this;
    const old = table.view.tickets;
    const newcomers: Ticket[] = [];
    let row = 0;
    const retire = (): void => {
      taken[row] = 1;
      changeTimes[row++] = Infinity;
    };
    for (let at = 0; at < tickets.length; at++) {
      const ticket = tickets[at]!;
      while (
        row < old.length &&
        old[row] !== ticket &&
        waitedMs(old[row]!, now) >= waitedMs(ticket, now)
      )
        retire();
      if (old[row] === ticket && !taken[row] && changeTimes[row]! > now) row++;
      else {
        if (old[row] === ticket) retire();
        if (newcomers.push(ticket) > MOST_NEWCOMERS) return undefined;
      }
    }
    while (row < old.length) retire();
    return newcomers;
  }
}

function areSame(openings: readonly Opening[], others: readonly Opening[]): boolean {
  const idsIn = ({ roomId, free, teams }: Opening): string =>
    String([roomId, free, teams.flat().map(({ id }) => id)]);
  return (
    openings.length === others.length &&
    openings.every((opening, at) => idsIn(opening) === idsIn(others[at]!))
  );
}
