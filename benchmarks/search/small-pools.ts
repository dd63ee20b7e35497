import { allOf, roleQueue, skillWindow } from '@lobby-sdk/strategies';
import type { Ticket } from 'lobby-sdk';
import { mostMatches, type PoolRules } from './brute-force.js';
import { arrivals, ROLES, seededRandom } from './population.js';

const NOW = 100_000;

export const SMALL_SHAPES: Record<string, Pick<PoolRules, 'teams' | 'roles'>> = {
  '5v5 with roles': { teams: [5, 5], roles: ROLES },
  '3v3 with roles': { teams: [3, 3], roles: { tank: 1, damage: 1, support: 1 } },
  '5v5': { teams: [5, 5] },
  '2v2': { teams: [2, 2] },
  '1 v 4': { teams: [1, 4] },
  '3 squads of 3': { teams: [3, 3, 3] },
};

/** The default schedule of `skillWindow`. */
export function windowAfter(waitedMs: number): number {
  return waitedMs >= 60_000 ? 400 : waitedMs >= 15_000 ? 200 : 100;
}

/** Searches seeded pools of up to 14 tickets, and counts what brute force finds in the same. */
export function againstBruteForce(shape: Pick<PoolRules, 'teams' | 'roles'>, pools: number) {
  const { teams, roles } = shape;
  const capacity = teams.reduce((sum, size) => sum + size);
  const mode = { name: 'small', capacity, teams, minPlayers: capacity };
  const strategy = roles ? allOf(skillWindow(), roleQueue(roles)) : skillWindow();
  const windowOf = (ticket: Ticket) => windowAfter(NOW - ticket.enqueuedAt);
  const counts = { possible: 0, found: 0, possibleMatches: 0, foundMatches: 0 };

  for (let seed = 1; seed <= pools; seed++) {
    const random = seededRandom(-seed);
    const parties = [0.2, 0.1, 0.04, 0.02].slice(0, Math.max(...teams) - 1);
    const next = arrivals({ parties, tanks: roles && 0.25, ratings: 'equal' }, seed);
    const range = 100 + random() * 500;
    const tickets = Array.from({ length: 6 + Math.floor(random() * 9) }, (_, at): Ticket => {
      const rating = Math.round(1500 + random() * range);
      const players = next().map((player) => ({ ...player, rating }));
      const enqueuedAt = Math.floor(random() * NOW);
      return { id: `t${at}`, players, modes: [mode.name], enqueuedAt, expiresAt: Infinity };
    })
      .filter((ticket) => strategy.refuse(ticket, mode) === undefined)
      .sort((a, b) => a.enqueuedAt - b.enqueuedAt);

    const view = { now: NOW, mode, tickets, openings: [], roomsAvailable: Infinity };
    const found = [...strategy.search(view)].filter(Boolean).length;
    const possible = mostMatches(tickets, { ...shape, windowOf });
    if (found > possible) throw new Error(`Pool ${seed} gave a match that breaks the rules.`);
    counts.possible += Math.sign(possible);
    counts.found += Math.sign(found);
    counts.possibleMatches += possible;
    counts.foundMatches += found;
  }
  return counts;
}
