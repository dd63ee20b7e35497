import type { ModeShape, Proposal, SearchEnd, SearchView } from '@lobby-sdk/core';
import { searchPass } from './pass.js';
import type { RuleSet } from './rule-set.js';
import { changeTimesOf, earliest, StandingQueue } from './standing-queue.js';

/** A shorter queue is searched whole, which takes under a millisecond. */
const LONG_QUEUE = 1000;

type Search = (view: SearchView) => Generator<Proposal | undefined, SearchEnd | void, void>;

/** Makes a strategy's `search`. Once it has left a long queue unmatched, it searches only around what changes there. */
export function searcher(ruleSet: RuleSet): Search {
  // By mode and pool. They are held weakly, since no search tells of a queue that has emptied.
  const standing = new WeakMap<ModeShape, Map<string | undefined, WeakRef<StandingQueue>>>();

  return function* (view) {
    const hasSeats = view.roomsAvailable > 0 || view.openings.length > 0;
    if (!hasSeats || view.tickets.length === 0) return { nextRunAt: Infinity };
    const { pool } = view.tickets[0]!.players[0]!;
    const kept = standing.get(view.mode)?.get(pool);
    // Until this search has ended, what was kept is out of date.
    standing.get(view.mode)?.delete(pool);

    let queue = kept?.deref();
    const tickets = queue && (yield* queue.ticketsToSearch(view));
    const { plan, mayFindMore, remember } = yield* searchPass(
      ruleSet,
      tickets ? { ...view, tickets } : view,
      view.tickets.length,
    );
    if (!ruleSet.predictable)
      return mayFindMore || remember !== undefined ? { nextRunAt: view.now, remember } : undefined;

    const { table, taken } = plan;
    const left = taken
      .subarray(0, table.waiting)
      .reduce((count, isTaken) => count + 1 - isTaken, 0);
    const isLong = tickets !== undefined || left >= LONG_QUEUE;
    if (!isLong && (mayFindMore || left === 0))
      return { nextRunAt: left > 0 ? view.now : Infinity, remember };
    const changeTimes = yield* changeTimesOf(plan);
    if (tickets) queue!.searched(plan, changeTimes);
    else queue = isLong ? new StandingQueue(plan, changeTimes, mayFindMore) : undefined;
    // Matches that found no room are still there to be made.
    if (queue && table.waiting - left < view.roomsAvailable)
      standing.set(view.mode, (standing.get(view.mode) ?? new Map()).set(pool, new WeakRef(queue)));
    return {
      nextRunAt: mayFindMore ? view.now : (queue?.nextChangeAt ?? earliest(changeTimes)),
      remember,
    };
  };
}
