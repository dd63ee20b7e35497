import type { Lane } from './lanes.js';
import { placeOf, type Neighbours } from './neighbours.js';
import type { Paced } from './pace.js';
import { pack } from './packing.js';
import type { Gathering, Plan } from './plan.js';
import type { Group } from './referee.js';

// How many planned matches a ticket that was left out may try to enter.
const MATCHES_TRIED = 3;

/** Seats those whose patience has run out, before anyone else and by force where it takes that. */
export function* seatOverdue(plan: Plan, lanes: readonly Lane[]): Paced {
  const { roster, pace, taken } = plan;
  const { waited, waiting, book } = roster;
  const isOverdue = (ticket: number) => !taken[ticket] && waited[ticket]! >= book.patienceMs;
  let count = 0;
  while (count < waiting && waited[count]! >= book.patienceMs) count++;
  if (count === 0) return;

  for (const lane of lanes) {
    const isHome = (ticket: number) => isOverdue(ticket) && roster.lanesOf[ticket]![0] === lane;
    yield* pack(plan, lane, yield* pace.filter(lane.tickets, isHome));
  }
  const indexOf = plan.laneIndexes();
  for (let ticket = 0; ticket < count; ticket++) {
    if (!taken[ticket]) yield* seatInBestLane(plan, ticket, indexOf, {});
    if (!taken[ticket]) yield* seatInBestLane(plan, ticket, indexOf, { forced: true });
  }
}

/** Starts matches short for those who have waited `startAfterMs`, with everyone who fits. */
export function* startShort(plan: Plan): Paced {
  const { roster, pace, taken } = plan;
  const { now, mode } = roster.view;
  if (mode.startAfterMs === undefined || mode.minPlayers >= mode.capacity) return;
  const indexOf = plan.laneIndexes();
  for (let ticket = 0; ticket < roster.waiting; ticket++) {
    if (!taken[ticket] && now - roster.tickets[ticket]!.enqueuedAt >= mode.startAfterMs) {
      const forced = roster.waited[ticket]! >= roster.book.patienceMs;
      yield* seatInBestLane(plan, ticket, indexOf, { forced, fewest: mode.minPlayers });
    }
    pace.steps += 2;
    if (pace.due()) yield;
  }
}

/** Seats a ticket in the first of its lanes that gives the largest match. */
function* seatInBestLane(
  plan: Plan,
  ticket: number,
  indexOf: (lane: Lane) => Paced<Neighbours>,
  gathering: Gathering,
): Paced {
  const { size, lanesOf } = plan.roster;
  let fewest = gathering.fewest ?? plan.capacity;
  let best: Group | undefined;
  for (const lane of lanesOf[ticket]!) {
    if (lane.redundant || lane.players < fewest || fewest > plan.capacity) continue;
    const group = plan.gather(ticket, lane, yield* indexOf(lane), { ...gathering, fewest });
    if (group) fewest = 1 + group.members.reduce((sum, member) => sum + size[member]!, 0);
    best = group ?? best;
    if (plan.pace.due()) yield;
  }
  if (best) plan.add(best);
  plan.pace.steps += 10;
  if (plan.pace.due()) yield;
}

/**
 * Lets each ticket that was left out, longest wait first, take the place of later arrivals in a
 * nearby match. This is what keeps anyone from starving.
 */
export function* favourLongWaits(plan: Plan): Paced {
  const { roster, pace, taken } = plan;
  const { waited, window, lanesOf } = roster;
  const indexOf = plan.laneIndexes();
  const seatedIn = new Map<Lane, number[]>();
  const displaced = new Set<number>();
  // Those whom the budget does not reach are older by the next pass.
  let attempts = 500 + roster.waiting / 50;

  for (let ticket = 0; ticket < roster.waiting && attempts > 0; ticket++) {
    if (taken[ticket]) continue;
    if (displaced.has(ticket)) yield* seatInBestLane(plan, ticket, indexOf, {});
    for (const lane of lanesOf[ticket]!) {
      if (taken[ticket] || lane.redundant || lane.players <= plan.capacity) continue;
      if (!seatedIn.has(lane)) {
        seatedIn.set(lane, yield* pace.filter(lane.tickets, (one) => taken[one] === 1));
      }
      for (const match of matchesNear(plan, ticket, seatedIn.get(lane)!)) {
        const inLane = match.members.filter((member) => lanesOf[member]!.includes(lane));
        const isSenior = (member: number) => waited[member]! >= waited[ticket]!;
        const seniors = match.members.filter(isSenior);
        if (seniors.length === match.members.length) continue;
        if (!seniors.every((member) => inLane.includes(member))) continue;
        attempts--;
        const juniors = inLane.filter((member) => !isSenior(member)).sort((a, b) => a - b);
        const others = (yield* indexOf(lane)).around({
          anchor: ticket,
          windows: window,
          test: (other) => !match.members.includes(other),
        });
        const group = plan.finder.find({
          candidates: [ticket, ...seniors, ...juniors, ...others],
          required: 1 + seniors.length,
          windows: window,
          fewest: plan.capacity,
        });
        if (group) {
          plan.remove(match);
          plan.add(group);
          for (const member of juniors) if (!taken[member]) displaced.add(member);
          break;
        }
        if (pace.due()) yield;
      }
    }
    pace.steps += 10;
    if (pace.due()) yield;
  }
}

/** The planned matches nearest to a ticket in rating, within its window. */
function matchesNear(plan: Plan, ticket: number, seated: number[]): Group[] {
  const { rating, window } = plan.roster;
  const matches: Group[] = [];
  const distance = (at: number) =>
    at >= 0 && at < seated.length ? Math.abs(rating[seated[at]!]! - rating[ticket]!) : Infinity;
  let above = placeOf(plan.roster, seated, ticket);
  let below = above - 1;
  for (let looks = 0; matches.length < MATCHES_TRIED && looks < 4 * plan.capacity; looks++) {
    const at = distance(above) <= distance(below) ? above++ : below--;
    if (distance(at) > window[ticket]! || distance(at) === Infinity) break;
    const match = plan.groupOf[seated[at]!];
    if (match && !matches.includes(match)) matches.push(match);
  }
  plan.pace.steps += 20 + 10 * plan.capacity * matches.length;
  return matches;
}
