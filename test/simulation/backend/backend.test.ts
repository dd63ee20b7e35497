import { expect, it } from 'vitest';
import { simulateBackend } from './world.js';

it(
  'keeps play fair on a whole backend with cheats, outages and deploys',
  { timeout: 300_000 },
  async () => {
    const happened = new Set();
    for (let seed = 0; seed < 16; seed++)
      for (const name of Object.keys(await simulateBackend(seed))) happened.add(name);
    const outcomes = ['result', 'cancel', 'dodge', 'abandon'].map((type) => `outcome:${type}`);
    const mishaps = ['outage', 'outageWithNewcomer', 'blackout', 'crash', 'deploy', 'silentServer'];
    expect([...happened]).toEqual(
      expect.arrayContaining([...outcomes, ...mishaps, 'rated', 'unrated', 'flood', 'ban']),
    );
  },
);
