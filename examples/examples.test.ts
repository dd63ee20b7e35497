import { expect, it, onTestFinished } from 'vitest';
import { runTypeScript } from '../test/programs.js';
import { startRedis } from '../test/redis-server.js';

it('plays the quick start', async () => {
  expect(await runTypeScript('examples/quick-start.ts')).toMatch(
    /p1, p2, p3, p4 connect to.*wss:/s,
  );
});

it('makes three dynamic rooms in the simulation, and leaves none', async () => {
  const output = await runTypeScript('examples/simulation.ts');
  expect(output).toContain('6 matches played; 3 dynamic rooms made, 0 left.');
});

it('keeps languages apart with the custom strategy', async () => {
  expect(await runTypeScript('examples/custom-strategy.ts')).toBe('fr-1 v fr-2\nen-1 v en-2\n');
});

it('seats every player of two processes once', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const output = await runTypeScript('examples/two-processes.ts', { REDIS_URL: redis.url });
  const seated = output.match(/(east|west)-\d/g);
  expect([seated.length, new Set(seated).size]).toEqual([12, 12]);
});
