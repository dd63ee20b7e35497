import { shortStartInMs } from '@lobby-sdk/core';
import { LaneIndexes } from './lane-indexes.js';
import type { Lane } from './lanes.js';
import type { Group } from './lineup-builder.js';
import type { Paced } from './pace.js';
import { pack } from './packing.js';
import type { GatherOptions, Plan } from './plan.js';

/** Seats those whose patience has run out, before anyone else and by force where it takes that. */
export function* seatOverdue(plan: Plan, lanes: readonly Lane[]): Paced {
  const { table, pace, taken } = plan;
  if (!table.hasOverdue) return;
  const isOverdue = (ticket: number) => !taken[ticket] && table.isOverdue(ticket);

  for (const lane of lanes) {
    const isHome = (ticket: number) => isOverdue(ticket) && table.homeOf[ticket] === lane;
    yield* pack(plan, lane, yield* pace.filter(lane.tickets, isHome));
  }
  const indexes = new LaneIndexes(plan);
  for (
    let ticket = 0;
    ticket < table.waiting && table.age[ticket]! >= table.ruleSet.patienceMs;
    ticket++
  ) {
    if (isOverdue(ticket)) yield* seatInBestLane(plan, ticket, indexes, {});
    if (isOverdue(ticket)) yield* seatInBestLane(plan, ticket, indexes, { forced: true });
  }
}

/** Starts matches short for those who have waited `startAfterMs`, with everyone who fits. */
export function* startShort(plan: Plan): Paced {
  const { table, pace, taken } = plan;
  const { now, mode } = table.view;
  if (mode.startAfterMs === undefined || mode.minPlayers >= mode.capacity) return;
  const indexes = new LaneIndexes(plan);
  for (let ticket = 0; ticket < table.waiting; ticket++) {
    if (!taken[ticket] && shortStartInMs(table.tickets[ticket]!, mode, now) <= 0) {
      const forced = table.isOverdue(ticket);
      yield* seatInBestLane(plan, ticket, indexes, { forced, fewest: mode.minPlayers });
    }
    pace.steps += 2;
    if (pace.due()) yield;
  }
}

/** Seats a ticket in the first of its lanes that gives the largest match. */
export function* seatInBestLane(
  plan: Plan,
  ticket: number,
  indexes: LaneIndexes,
  options: GatherOptions,
): Paced {
  const { table, pace, capacity } = plan;
  const { size, lanesOf } = table;
  let fewest = options.fewest ?? capacity;
  let best: Group | undefined;
  let tries = 0;
  let spent = 0;

  function* tryIn(lanes: Iterable<Lane>): Paced {
    for (const lane of lanes) {
      if (fewest > capacity || !plan.mayTry(tries, spent)) return;
      pace.steps++;
      if (fewest === capacity ? !lane.promising : lane.redundant || lane.players < fewest) continue;
      const neighbours = yield* indexes.of(lane);
      const before = pace.steps;
      const group = plan.gather(ticket, lane, neighbours, { ...options, fewest });
      if (group) fewest = 1 + group.members.reduce((sum, member) => sum + size[member]!, 0);
      best = group ?? best;
      tries++;
      spent += pace.steps - before;
      if (pace.due()) yield;
    }
  }

  yield* tryIn(lanesOf[ticket]!);
  if (fewest <= capacity && lanesOf[ticket]!.some((lane) => lane.branchTickets)) {
    yield* tryIn(yield* indexes.branchesNear(ticket, options.forced ? table.limit : table.window));
  }
  if (best) plan.add(best);
  pace.steps += 10;
  if (pace.due()) yield;
}
