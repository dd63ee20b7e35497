import { excessOf } from './match-cost.js';
import { ANY_TEAM } from '../teams/seating.js';
import { LaneIndexes } from './lane-indexes.js';
import type { Lane } from './lanes.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';
import { bestRuns } from './runs.js';
import { sortedIndexes } from './sort.js';

const LEFTOVERS_PER_TICKET = 8;

/**
 * Makes full matches in every lane. Lanes that are home to the fewest players go first, and may use
 * guests. If they went last, a player in a quiet region or without cross-play would find everyone
 * else already seated.
 */
export function* packLanes(plan: Plan, lanes: readonly Lane[]): Paced {
  const { table, pace, taken } = plan;
  const order = yield* sortedIndexes(new Float64Array(lanes.map((lane) => lane.homePlayers)), pace);
  const indexes = new LaneIndexes(plan);
  const leftovers = new Map<Lane, number[]>();
  const withGuests: Lane[] = [];
  for (const at of order) {
    const lane = lanes[at]!;
    lane.served = true;
    pace.steps += 20;
    if (pace.due()) yield;
    if (lane.homePlayers === lane.players) {
      yield* pack(plan, lane, yield* plan.free(lane.tickets));
      continue;
    }
    // A guest whose home has yet to have its turn will probably do better there.
    const isDue = (ticket: number) => !taken[ticket] && table.homeOf[ticket]!.served;
    const due = yield* pace.filter(lane.tickets, isDue);
    yield* pack(plan, lane, yield* withLeftovers(plan, lane, due, leftovers));
    const free = yield* plan.free(lane.tickets);
    const left = yield* plan.free(due);
    const hasGuests = free.length > left.length;
    if (hasGuests) withGuests.push(lane);
    if (left.length === 0 || !(hasGuests || lane.lender)) continue;
    yield* plan.gatherEach(left, lane, yield* plan.index(free, yield* indexes.lentTo(lane)));
  }
  for (const lane of withGuests) {
    const free = yield* plan.free(lane.tickets);
    const lent = yield* indexes.lentTo(lane);
    // A borrowed ticket may be the lowest of a match, and is no anchor here, so look both ways.
    yield* plan.gatherEach(free, lane, yield* plan.index(free, lent), { upward: !lent });
  }
}

/**
 * Adds to a branch's tickets those that were left over when its trunk was packed, since packing
 * them together seats more. A branch that is much smaller than the leftovers is not given a copy,
 * because copying a long list for each of many small branches would be slow.
 */
function* withLeftovers(
  plan: Plan,
  { lender }: Lane,
  own: readonly number[],
  leftovers: Map<Lane, number[]>,
): Paced<readonly number[]> {
  if (!lender?.served) return own;
  if (!leftovers.has(lender)) leftovers.set(lender, yield* plan.free(lender.tickets));
  if (leftovers.get(lender)!.length > LEFTOVERS_PER_TICKET * own.length) return own;
  const lent = yield* plan.free(leftovers.get(lender)!);
  leftovers.set(lender, lent);

  const { rank } = plan.table;
  const merged: number[] = [];
  let [ours, theirs] = [0, 0];
  yield* plan.pace.each(own.length + lent.length, () => {
    const isOurs =
      theirs === lent.length || (ours < own.length && rank[own[ours]!]! < rank[lent[theirs]!]!);
    merged.push(isOurs ? own[ours++]! : lent[theirs++]!);
    return 2;
  });
  return merged;
}

/**
 * Makes full matches of one lane's free tickets, which are sorted by rating. Those that are hardest
 * to place go first: tickets that ask for teammates, then parties, then the scarcest role.
 */
export function* pack(plan: Plan, lane: Lane, tickets: readonly number[]): Paced {
  const { table, pace } = plan;
  const { size, wishes, roles, ruleSet } = table;
  if (tickets.length * table.largestParty < plan.capacity) return;

  if (table.hasParties || roles || wishes.size > 0) {
    const neighbours = yield* plan.index(tickets);
    const scarceRole = roles && (yield* scarcestRole(plan, tickets));
    const turns = [
      wishes.size > 0 && ((ticket: number) => wishes.has(ticket)),
      table.hasParties && ((ticket: number) => size[ticket]! > 1),
      scarceRole !== undefined && ((ticket: number) => roles!.playersFor(ticket, scarceRole) > 0),
    ];
    for (const hasTurn of turns) {
      if (!hasTurn) continue;
      const anchors = yield* pace.filter(tickets, hasTurn);
      yield* plan.gatherEach(anchors, lane, neighbours, { scarceRole });
    }
  }
  // Runs know nothing of roles or of what a rule's cost prefers.
  if (!roles && !ruleSet.matchRules.some((rule) => rule.cost)) yield* packRuns(plan, tickets);

  // Every match has a lowest ticket, so looking upward from each one misses none.
  const left = yield* plan.free(tickets);
  yield* plan.gatherEach(left, lane, yield* plan.index(left), { upward: true });
}

function* packRuns(plan: Plan, tickets: readonly number[]): Paced {
  const { table, pace, taken, capacity, teamSizes } = plan;
  const solos = yield* pace.filter(tickets, (one) => !taken[one] && table.size[one] === 1);
  if (solos.length < capacity) return;
  const teams = new Array<number>(capacity).fill(ANY_TEAM);
  for (const start of yield* bestRuns(solos, table, pace)) {
    // Sorted by wait. In order of rating, the weakest player would always be on the first team.
    const members = solos.slice(start, start + capacity).sort(byWait);
    const group = plan.lineupBuilder.approve({ members, teams, teamSizes, pinned: 0 });
    if (group && excessOf(table, group) <= 0) plan.add(group);
    pace.steps += capacity * 2;
    if (pace.due()) yield;
  }
}

/** The role that will run out first, unless players will run out before any does. */
function* scarcestRole(plan: Plan, tickets: readonly number[]): Paced<number | undefined> {
  const { table } = plan;
  const { seats } = table.roles!.layout;
  const supply = seats.map(() => 0);
  let players = 0;
  yield* plan.pace.over(tickets.length, 2 * seats.length, (from, to) => {
    for (let at = from; at < to; at++) {
      players += table.size[tickets[at]!]!;
      for (let role = 0; role < seats.length; role++) {
        supply[role]! += table.roles!.playersFor(tickets[at]!, role);
      }
    }
  });
  const matches = supply.map((able, role) => able / seats[role]!);
  const fewest = Math.min(...matches);
  return fewest <= players / plan.capacity && seats.length > 1
    ? matches.indexOf(fewest)
    : undefined;
}

const byWait = (a: number, b: number): number => a - b;
