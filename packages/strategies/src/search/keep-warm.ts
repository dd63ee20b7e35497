import { Lane } from './lanes.js';
import { Pace } from './pace.js';
import { Plan } from './plan.js';
import { RegionKeys } from './region-keys.js';
import { Regrouping } from './regroup.js';
import { RuleSet } from './rule-set.js';
import { TicketTable } from './ticket-table.js';

const instances: unknown[] = [];

/**
 * Holds one empty instance of each of the searcher's classes for good. Between passes none would be
 * alive, so a full garbage collection would drop their hidden classes and all the code compiled for
 * them, and the next pass would take several times as long.
 */
export function keepWarm(): void {
  if (instances.length > 0) return;
  const ruleSet = new RuleSet([{ name: 'specimen', roles: { any: 1 } }]);
  const mode = { name: 'specimen', capacity: 1, minPlayers: 1 };
  const view = { now: 0, mode, tickets: [], openings: [], roomsAvailable: 0 };
  const plan = new Plan(new TicketTable(ruleSet, view, 0), new Pace());
  const keys = new RegionKeys();
  keys.note(['specimen']);
  instances.push(
    keys,
    new Lane(new Lane(), keys.keysOf(['specimen'])[0]),
    new Regrouping(plan),
    plan.index([]).next().value,
  );
}
