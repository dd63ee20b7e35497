import { shortStartInMs, type Proposal, type SearchEnd, type SearchView } from '@lobby-sdk/core';
import { fillOpenings } from './backfill.js';
import { keepWarm } from './keep-warm.js';
import type { Lane } from './lanes.js';
import { seatOverdue, startShort } from './late-matches.js';
import { Pace, type Paced } from './pace.js';
import { packLanes } from './packing.js';
import { Plan } from './plan.js';
import { Regrouping } from './regroup.js';
import type { RuleSet } from './rule-set.js';
import { TicketTable } from './ticket-table.js';

/** One search: fills running matches, plans new ones, and proposes them longest wait first. */
export function* searchPass(
  ruleSet: RuleSet,
  view: SearchView,
): Generator<Proposal | undefined, SearchEnd | void, void> {
  const hasSeats = view.roomsAvailable > 0 || view.openings.length > 0;
  if (!hasSeats || view.tickets.length === 0) return { nextRunAt: Infinity };

  keepWarm();
  const pace = new Pace();
  let playing = 0;
  for (const { teams } of view.openings) for (const team of teams) playing += team.length;
  const table = new TicketTable(ruleSet, view, playing);
  yield* table.read(pace);

  const plan = new Plan(table, pace);
  yield* fillOpenings(plan);
  if (view.roomsAvailable > 0) {
    const lanes: Lane[] = [];
    for (const lane of table.lanes) {
      lane.promising = !lane.redundant && (yield* plan.couldFill(lane));
      if (lane.promising) lanes.push(lane);
      pace.steps += 5;
      if (pace.due()) yield;
    }
    yield* seatOverdue(plan, lanes);
    yield* packLanes(plan, lanes);
    if (plan.taken.includes(1)) {
      const regrouping = new Regrouping(plan);
      yield* regrouping.doubleUp();
      yield* regrouping.favourLongWaits();
    }
    yield* startShort(plan);
    yield* propose(plan);
  }
  // The search is bounded, so with some tickets gone it may find more among the rest.
  if (plan.taken.includes(1) && plan.taken.subarray(0, table.waiting).includes(0)) {
    return { nextRunAt: view.now };
  }
  return ruleSet.predictable ? { nextRunAt: yield* nextChange(plan) } : undefined;
}

function* propose(plan: Plan): Generator<Proposal | undefined, void> {
  const { table, pace, groupOf } = plan;
  let rooms = table.view.roomsAvailable;
  for (let ticket = 0; ticket < table.waiting; ticket++) {
    const group = groupOf[ticket];
    if (!group) continue;
    const lineup = rooms > 0 ? plan.lineupBuilder.build(group) : undefined;
    if (!lineup) {
      plan.remove(group);
      continue;
    }
    for (const member of group.members) groupOf[member] = undefined;
    rooms--;
    const { tickets, teams, roles, region, quality } = lineup;
    yield table.view.mode.teams
      ? { teams, roles, region, quality }
      : { tickets, roles, region, quality };
    if (pace.due()) yield;
  }
}

/** When time alone could first change the answer for the tickets that have no seat. */
function* nextChange({ table, pace, taken }: Plan): Paced<number> {
  const { ruleSet, tickets, waited, waiting } = table;
  const { now, mode } = table.view;
  let soonest = Infinity;
  if (!taken.subarray(0, waiting).includes(0)) return soonest;
  yield* pace.over(tickets.length, 5 * ruleSet.rules.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const ticket = tickets[at]!;
      soonest = Math.min(soonest, now + ruleSet.relaxesAfterMs(ticket, waited[at]!) - waited[at]!);
      const startsAt = now + shortStartInMs(ticket, mode, now);
      if (at < waiting && startsAt > now) soonest = Math.min(soonest, startsAt);
    }
  });
  return soonest;
}
