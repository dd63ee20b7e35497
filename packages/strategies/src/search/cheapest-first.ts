import { LaneIndexes } from './lane-indexes.js';
import type { Lane } from './lanes.js';
import type { Group } from './lineup-builder.js';
import { excessOf } from './match-cost.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

/** The best group around one ticket in one lane. */
interface Offer {
  readonly anchor: number;
  readonly lane: Lane;
  readonly group: Group;
  readonly excess: number;
}

/** Makes matches in a short queue under budgets: finds the best around every ticket, and takes the best of those first. */
export function* seatCheapestFirst(plan: Plan, lanes: readonly Lane[]): Paced {
  const { table, taken, pace } = plan;
  const indexes = new LaneIndexes(plan);
  const offers: Offer[] = [];
  const tries = new Int32Array(table.waiting);
  const spent = new Float64Array(table.waiting);

  function* offer(anchor: number, lane: Lane): Paced {
    if (taken[anchor] || !plan.mayTry(tries[anchor]!++, spent[anchor]!)) return;
    const neighbours = yield* indexes.of(lane);
    const before = pace.steps;
    // Every match has a lowest ticket, but a borrowed one is no anchor here.
    const group = plan.gather(anchor, lane, neighbours, { upward: !lane.lender });
    if (group) offers.push({ anchor, lane, group, excess: excessOf(table, group) });
    spent[anchor]! += pace.steps - before;
    if (pace.due()) yield;
  }

  for (const lane of lanes) for (const anchor of lane.tickets) yield* offer(anchor, lane);
  while (offers.length > 0) {
    const { anchor, lane, group } = offers.sort((a, b) => b.excess - a.excess).pop()!;
    pace.steps += offers.length;
    if (group.members.some((member) => taken[member])) yield* offer(anchor, lane);
    else plan.add(group);
  }
}
