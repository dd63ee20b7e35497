import type { Player } from '@lobby-sdk/core';
import type { Lane } from './lanes.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

/** The most free tickets of a lane for which this is tried. */
const SMALL_POOL = 200;
/** A field with more values than this tells players apart, rather than kinds of player. */
const MOST_KINDS = 8;
const STEPS_PER_PASS = 1_000_000;

/**
 * Looks for what a rule's `allows` wants, where that may be a rare mix such as five hunters and one monster. The nearest tickets seldom
 * hold one, and there are too many groups to try. So tickets that agree in a field are taken to be alike, and each mix of kinds is tried once.
 */
export function* seatByKinds(plan: Plan, lanes: readonly Lane[]): Paced {
  const { table, pace, taken, finder, capacity } = plan;
  if (!table.ruleSet.matchRules.some((rule) => rule.allows)) return;
  const stopAt = pace.steps + STEPS_PER_PASS;
  for (const lane of lanes) {
    const free = yield* plan.free([...lane.tickets, ...(lane.lender?.tickets ?? [])]);
    if (free.length > SMALL_POOL || pace.steps > stopAt) continue;
    free.sort((a, b) => a - b);
    for (const kinds of waysToSort(plan, free)) {
      const failures = new Map<number, number>();
      for (const anchor of free) {
        // Ratings may fail one ticket and not the next of its kind, so each kind has a few tries.
        const failed = failures.get(kinds[anchor]!) ?? 0;
        if (taken[anchor] || failed === MOST_KINDS || pace.steps > stopAt) continue;
        const windows = table.isOverdue(anchor) ? table.limit : table.window;
        const distance = (ticket: number): number =>
          Math.abs(table.rating[ticket]! - table.rating[anchor]!);
        const others = free
          .filter((other) => other !== anchor && !taken[other])
          .sort((a, b) => distance(a) - distance(b));
        const group = finder.find({
          candidates: [anchor, ...others],
          required: 1,
          windows,
          fewest: capacity,
          kinds,
          inOrder: true,
        });
        if (group) plan.add(group);
        else failures.set(kinds[anchor]!, failed + 1);
        pace.steps += 10 * free.length;
        if (pace.due()) yield;
      }
    }
  }
}

/** For each field with few values, and then for all of those together, a number for each ticket's value. */
function waysToSort({ table, pace }: Plan, free: readonly number[]): Int32Array[] {
  const fields = new Map<string, string[]>();
  free.forEach((ticket, at) => {
    for (const player of table.tickets[ticket]!.players) {
      for (const [name, value] of fieldsOf(player)) {
        if (!fields.has(name))
          fields.set(
            name,
            free.map(() => ''),
          );
        fields.get(name)![at] += `${String(value)}\n`;
        pace.steps += 10;
      }
    }
  });
  const columns = [...fields.values()].filter((values) => {
    const { size } = new Set(values);
    return size > 1 && size <= MOST_KINDS;
  });
  // Fewer kinds make far fewer mixes.
  columns.sort((a, b) => new Set(a).size - new Set(b).size);
  if (columns.length > 1)
    columns.push(free.map((_ticket, at) => columns.map((values) => values[at]).join()));
  return columns.map((values) => {
    const kinds = new Int32Array(table.waiting);
    free.forEach((ticket, at) => (kinds[ticket] = values.indexOf(values[at]!)));
    return kinds;
  });
}

/** The first fields that a rule is likely to read, as far as they are plain values. */
function fieldsOf({ roles, platform, attributes = {}, data }: Player): [string, unknown][] {
  const own =
    typeof data === 'object' && data !== null ? Object.entries(data) : [['', data] as const];
  const fields: [string, unknown][] = [
    ['roles', roles?.join()],
    ['platform', platform],
    ...Object.entries(attributes)
      .slice(0, 16)
      .map(([name, value]): [string, unknown] => [`attributes.${name}`, value]),
    ...own.slice(0, 16).map(([name, value]): [string, unknown] => [`data.${name}`, value]),
  ];
  return fields.filter(([, value]) => value !== undefined && typeof value !== 'object');
}
