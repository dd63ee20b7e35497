// One search pass through `lobby.tick()`, commits included, beside Colyseus's QueueRoom.
//
// Each run fills a new lobby with generated tickets, collects garbage and times one tick. Small
// cases take the median of five runs after two to warm up; large ones run once. QueueRoom groups
// the same 10,000 ratings, builds a room for each group and reserves its seats, with no sockets.
// Its rooms will host the game, which ours do not. The hold is the longest gap between turns of
// the event loop, garbage collection included. Nakama is not run: its pass over 10,000 tickets was
// 27 times QueueRoom's on one machine, so a hundredth of it is 0.27 times QueueRoom's here.
//
// Usage: search.ts [--data folder-with-region-pings.csv] [--only part-of-a-case-name]
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { allOf, bestMatch, latencyRegion, roleQueue, skillWindow } from '@lobby-sdk/strategies';
import { createLobby, type LobbyOptions } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { startRedis } from '../test/redis-server.js';
import { arrivals, MIXED_PARTIES, readPings, ROLES, type Population } from './search/population.js';
import { queueRoomTimer } from './search/queue-room.js';

const { values: args } = parseArgs({
  options: {
    data: { type: 'string', default: '../shared/data' },
    only: { type: 'string', default: '' },
  },
});
const pingsFile = `${args.data}/region-pings.csv`;
const pings = existsSync(pingsFile) ? readPings(pingsFile) : undefined;
if (!pings) console.log(`No ${pingsFile}, so the cases with regions are left out.`);

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;
const round = (value: number, digits = 1) => Number(value.toFixed(digits));
const repeated = async <Result>(runs: number, run: (seed: number) => Promise<Result>) => {
  const results: Result[] = [];
  for (let seed = 1; seed <= runs; seed++) results.push(await run(seed));
  return results.slice(runs > 2 ? 2 : 0);
};

let lobbies = 0;
async function timeTick(
  options: LobbyOptions,
  population: Population,
  count: number,
  seed: number,
) {
  const clock = manualClock();
  const lobby = createLobby({ ...options, name: `search-${lobbies++}`, clock, background: false });
  lobby.on('error', (error) => {
    console.error(error);
    process.exit(1);
  });
  const next = arrivals(population, seed);
  for (let batch = 0; batch < 100; batch++) {
    await Promise.all(Array.from({ length: count / 100 }, () => lobby.enqueue(next())));
    await clock.advance(10);
  }
  globalThis.gc?.();

  let holdMs = 0;
  let turnAt = performance.now();
  const turn = () => {
    holdMs = Math.max(holdMs, performance.now() - turnAt);
    turnAt = performance.now();
    watcher = setImmediate(turn);
  };
  let watcher = setImmediate(turn);
  const start = performance.now();
  await lobby.tick();
  const ms = performance.now() - start;
  clearImmediate(watcher);
  return { lobby, ms, holdMs: Math.max(holdMs, performance.now() - turnAt) };
}

const table: Record<string, Record<string, number>> = {};
async function measure(name: string, options: LobbyOptions, population: Population, count: number) {
  if (!name.includes(args.only)) return NaN;
  const runs = await repeated(count > 10_000 ? 1 : options.store ? 3 : 7, async (seed) => {
    const { lobby, ms, holdMs } = await timeTick(options, population, count, seed);
    const { waiting } = await lobby.status();
    const idleTicks = await repeated(waiting > count / 2 ? 7 : 0, async () => {
      const start = performance.now();
      await lobby.tick();
      return performance.now() - start;
    });
    let extra = 0;
    const ticksAfterOne = await repeated(waiting > count / 2 ? 21 : 0, async () => {
      await lobby.enqueue({ ...arrivals(population, ++extra)()[0]!, id: `extra-${extra}` });
      const start = performance.now();
      await lobby.tick();
      return performance.now() - start;
    });
    await lobby.close();
    return { ms, holdMs, waiting, idleMs: median(idleTicks), afterOneMs: median(ticksAfterOne) };
  });
  const of = (key: keyof (typeof runs)[0]) => median(runs.map((run) => run[key]));
  table[name] = {
    'tick ms': round(of('ms')),
    'longest hold ms': round(of('holdMs')),
    'seated %': round(100 - (100 * of('waiting')) / count),
    ...(of('idleMs') !== undefined && {
      'unchanged tick ms': round(of('idleMs'), 3),
      'after one ticket ms': round(of('afterOneMs'), 2),
    }),
  };
  return of('ms');
}

const fours = { capacity: 4, strategy: skillWindow() };
const teams = { capacity: 10, teams: 2, strategy: skillWindow() };
const roles = { ...teams, strategy: allOf(skillWindow(), roleQueue(ROLES)) };
const everything = { ...teams, strategy: allOf(roles.strategy, latencyRegion()) };
const varied: Population = { ratings: 'normal', parties: MIXED_PARTIES, tanks: 0.2, pings };

const timeQueueRoom = await queueRoomTimer();
const queueRoom = median(
  await repeated(7, (seed) => {
    const next = arrivals({}, seed);
    return timeQueueRoom(Array.from({ length: 10_000 }, () => next()[0]!));
  }),
);
table['10,000 in fours, Colyseus QueueRoom'] = { 'tick ms': round(queueRoom) };

const inFours = await measure('10,000 in fours', fours, {}, 10_000);
const small = await measure('10,000 5v5', teams, {}, 10_000);
const best = bestMatch({ targetWaitMs: 30_000 });
const peaks: Population = { ratings: 'two peaks', parties: MIXED_PARTIES };
const bestRatios = [
  (await measure('10,000 5v5, bestMatch', { ...teams, strategy: best }, {}, 10_000)) / small,
  (await measure(
    '10,000 5v5, two peaks, parties, bestMatch',
    { ...teams, strategy: best },
    peaks,
    10_000,
  )) / (await measure('10,000 5v5, two peaks, parties', teams, peaks, 10_000)),
];
if (pings) {
  const strategy = allOf(best, roleQueue(ROLES), latencyRegion());
  bestRatios.push(
    (await measure(
      '10,000 parties, roles, regions, bestMatch',
      { ...teams, strategy },
      varied,
      10_000,
    )) / (await measure('10,000 parties, roles, regions', everything, varied, 10_000)),
  );
}
await measure('25,000 nobody compatible', teams, { ratings: 'far apart' }, 25_000);
const large = await measure('100,000 5v5', teams, {}, 100_000);
const full = pings
  ? await measure('100,000 parties, roles, regions', everything, varied, 100_000)
  : NaN;
await measure('100,000 all ratings equal', teams, { ratings: 'equal' }, 100_000);
await measure('100,000 nobody compatible', teams, { ratings: 'far apart' }, 100_000);
await measure('100,000 one scarce role', roles, { tanks: 0.01 }, 100_000);

const redis = await startRedis();
const store = redisStore({ url: redis.url });
await measure('10,000 in fours, Redis', { ...fours, store }, {}, 10_000);
await measure('10,000 5v5, Redis', { ...teams, store }, {}, 10_000);
await measure('100,000 5v5, Redis', { ...teams, store }, {}, 100_000);
await store.close();
await redis.stop();

const holds = Object.values(table).map((row) => row['longest hold ms'] ?? 0);
const atMost = (measured: number, limit: number) => ({
  measured: round(measured, 2),
  'at most': limit,
  met: measured <= limit,
});
console.table(table);
console.table({
  'in fours ÷ QueueRoom': atMost(inFours / queueRoom, 0.25),
  '5v5 ÷ QueueRoom': atMost(small / queueRoom, 0.27),
  '100,000 ÷ 10,000': atMost(large / small, 20),
  'parties, roles and regions ÷ plain': atMost(full / large, 3),
  'bestMatch ÷ skillWindow, at worst': atMost(Math.max(...bestRatios), 2),
  'longest hold, ms': atMost(Math.max(...holds), 15),
});
// Colyseus keeps timers of its own.
process.exit(0);
