import { expect, it } from 'vitest';
import { simulate } from './world.js';

it(
  'holds the guarantees over seeded runs with faults, crashes and rewinds',
  { timeout: 300_000 },
  async () => {
    const runs = [];
    for (let seed = 0; seed < 24; seed++) runs.push(await simulate(seed));
    expect(runs.reduce((sum, run) => sum + run.matches, 0)).toBeGreaterThan(50);
    expect(new Set(runs.flatMap((run) => Object.keys(run.faults))).size).toBeGreaterThanOrEqual(7);
  },
);
