import { Lane } from './lanes.js';
import { Pace } from './pace.js';
import { Plan } from './plan.js';
import { RegionKeys } from './region-keys.js';
import { Regrouping } from './regroup.js';
import { Roster } from './roster.js';
import { Rulebook } from './rulebook.js';

const specimens: unknown[] = [];

/**
 * Holds one empty instance of each of the searcher's classes for good. Between passes none would be
 * alive, so a full garbage collection would drop their hidden classes and all the code compiled for
 * them, and the next pass would take several times as long.
 */
export function keepWarm(): void {
  if (specimens.length > 0) return;
  const book = new Rulebook([{ name: 'specimen', roles: { any: 1 } }]);
  const mode = { name: 'specimen', capacity: 1, minPlayers: 1 };
  const view = { now: 0, mode, tickets: [], openings: [], roomsAvailable: 0 };
  const plan = new Plan(new Roster(book, view, 0), new Pace());
  const keys = new RegionKeys();
  keys.note(['specimen']);
  specimens.push(
    keys,
    new Lane(new Lane(), keys.keysOf(['specimen'])[0]),
    new Regrouping(plan),
    plan.index([]).next().value,
  );
}
