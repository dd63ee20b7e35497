import { shortStartInMs, waitedMs, type ExplainView, type Ticket } from '@lobby-sdk/core';
import { inBoth } from '@lobby-sdk/core/internal';
import { entriesIn } from './entries.js';
import type { RuleSet } from './rule-set.js';

const FEWEST_ARRIVALS = 10;
/** In a longer queue, a wait depends on who else wants the same players more than on who arrives. */
const LONGEST_QUEUE = 60;
const MOST_ENTRIES = 10_000;
const REPLAYS = 15;
/** A replay moves in steps of half the usual time between arrivals, and gives up after this many. */
const STEPS = 100;
/** The most looks at a ticket in one replay, since an explanation cannot pause. */
const MOST_LOOKS = 1000;

/** A ticket in a replay. Its times are from the start of that. */
interface Waiter {
  readonly ticket: Ticket;
  readonly rating: number;
  readonly since: number;
  window: number;
  affordable: number;
  isOverdue: boolean;
}

/**
 * How long a ticket may wait. It replays stretches of the recent arrivals of those who could play with it onto the queue as it is
 * now, and takes the median. A replay judges matches by ratings alone.
 * @param affordableAt - The spread that a budget pays for after a wait.
 */
export function estimateWait(
  ruleSet: RuleSet,
  ticket: Ticket,
  view: ExplainView,
  affordableAt: (waitedMs: number) => number,
): number | undefined {
  const { arrivals = [], tickets, mode, now } = view;
  if (arrivals.length < FEWEST_ARRIVALS || tickets.length > LONGEST_QUEUE) return undefined;
  const spanMs = now - arrivals[0]!.enqueuedAt;
  const entries = [...tickets, ...arrivals].reduce(
    (sum, other) => sum + entriesIn(other) + other.players.length,
    0,
  );
  if (spanMs <= 0 || entries > MOST_ENTRIES) return undefined;

  const suits = partnerTest(ruleSet, ticket, waitedMs(ticket, now));
  const isPartner = (other: Ticket): boolean => other.id !== ticket.id && suits(other);
  const [waiting, coming] = [tickets.filter(isPartner), arrivals.filter(isPartner)];
  if (coming.length < FEWEST_ARRIVALS) return undefined;
  const stepMs = spanMs / coming.length / 2;
  const waiterOf = (each: Ticket, since = -waitedMs(each, now)): Waiter => ({
    ticket: each,
    rating: ruleSet.ratingOf(each),
    since,
    window: 0,
    affordable: 0,
    isOverdue: false,
  });

  function replay(from: number): number {
    const ours = waiterOf(ticket);
    const queue = [ours, ...waiting.map((other) => waiterOf(other))];
    // The arrivals repeat without end, from some time in their span.
    const timeOf = (nth: number): number =>
      coming[nth % coming.length]!.enqueuedAt -
      arrivals[0]!.enqueuedAt +
      spanMs * Math.floor(nth / coming.length) -
      from;
    let next = 0;
    while (timeOf(next) < 0) next++;
    for (
      let step = 0, looks = 0;
      step < STEPS && looks < MOST_LOOKS;
      step++, looks += queue.length
    ) {
      const ms = step * stepMs;
      for (; timeOf(next) <= ms; next++)
        queue.push(waiterOf(coming[next % coming.length]!, timeOf(next)));
      for (const waiter of queue) {
        const waited = ms - waiter.since;
        waiter.window = windowAt(ruleSet, waiter.ticket, waited);
        waiter.affordable = affordableAt(waited);
        waiter.isOverdue = waited >= ruleSet.patienceMs;
      }
      queue.sort((a, b) => a.rating - b.rating);
      const seats = shortStartInMs(ticket, mode, now) <= ms ? mode.minPlayers : mode.capacity;
      for (let run; (run = tightestRun(queue, seats, ruleSet.maxSpread));)
        if (queue.splice(...run).includes(ours)) return ms;
    }
    return Infinity;
  }

  const waits = Array.from({ length: REPLAYS }, (_, nth) => replay((nth * spanMs) / REPLAYS));
  const median = waits.sort((a, b) => a - b)[REPLAYS >> 1]!;
  return median < Infinity ? median : undefined;
}

/** Of the runs of neighbours in rating that would be allowed to play, the one with the least spread. */
function tightestRun(
  queue: readonly Waiter[],
  seats: number,
  maxSpread: number,
): [start: number, length: number] | undefined {
  let best: [number, number] | undefined;
  let least = maxSpread;
  for (let start = 0; start < queue.length; start++) {
    let [end, players, window, affordable, isForced] = [start, 0, Infinity, 0, false];
    for (; end < queue.length && players < seats; end++) {
      const waiter = queue[end]!;
      players += waiter.ticket.players.length;
      window = Math.min(window, waiter.window);
      affordable += waiter.affordable;
      isForced ||= waiter.isOverdue;
    }
    const spread = queue[end - 1]!.rating - queue[start]!.rating;
    if (
      players < seats ||
      spread > least ||
      (!isForced && spread > Math.min(window, affordable / (end - start)))
    )
      continue;
    best = [start, end - start];
    least = spread;
  }
  return best;
}

function windowAt(ruleSet: RuleSet, ticket: Ticket, waited: number): number {
  let window = Infinity;
  for (const rule of ruleSet.windowRules)
    window = Math.min(window, ruleSet.windowOf(rule, ticket, waited));
  return window;
}

/** Whether another ticket that had waited as long would share a pool and a region with this one, and pass its tests. */
function partnerTest(ruleSet: RuleSet, ticket: Ticket, waited: number): (other: Ticket) => boolean {
  const regions = ruleSet.regionsOf(ticket, waited);
  const pools = ruleSet.poolRules.map((rule) => new Set(rule.pools(ticket, waited)));
  const tests = ruleSet.acceptRules.flatMap((rule) => rule.accepts(ticket, waited) ?? []);
  return (other) => {
    const theirs = regions && ruleSet.regionsOf(other, waited);
    return (
      (!theirs || inBoth(regions, theirs).length > 0) &&
      ruleSet.poolRules.every((rule, at) =>
        rule.pools(other, waited).some((key) => pools[at]!.has(key)),
      ) &&
      tests.every((test) => test(other))
    );
  };
}
