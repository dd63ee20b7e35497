// Many processes on one lobby in one Redis, with rooms of 4 whose matches finish from onMatch.
// `npm run bench -- processes [versus|spread|offered|open]` runs one part.
//
// versus   2 processes and 256 closed-loop callers in all, beside Colyseus on one queue and in its
//          best case, where each caller has a queue of its own. A Colyseus join also builds the room
//          object that will host the game.
// spread   The same callers over 1, 4 and 16 processes, and through a proxy that delays replies 1 ms.
// offered  5,000 joins a second arrive on schedule over 4 processes, whatever the answers do.
// open     A new process makes its first join in a lobby with a million players seated, while
//          Redis's slow log records how long each command blocks it.
//
// Each run has a new Redis and a warm-up. All processes, Redis and the proxy share this machine.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { command } from '../test/redis-groups.js';
import { startProxy } from '../test/redis-proxy.js';
import { startRedis } from '../test/redis-server.js';
import { rounded } from './load.js';
import type { Contestant, Order, Tally } from './processes/caller.js';

const CALLERS = 256;
const WARM_UP_MS = 2000;
const RUN_MS = 3000;

function answerOf<Answer>(child: ChildProcess): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const died = (): void => reject(new Error('A benchmark process died.'));
    child.once('exit', died).once('message', (answer) => {
      child.off('exit', died);
      resolve(answer as Answer);
    });
  });
}

async function startCaller(...args: [Contestant, string, string, 'keep rooms'?]) {
  // Colyseus logs a line for each race between its processes.
  const output = args[0] === 'lobby-sdk' ? 'inherit' : 'ignore';
  const script = new URL('processes/caller.ts', import.meta.url);
  const child = fork(script, args as string[], { stdio: ['ignore', output, output, 'ipc'] });
  await answerOf(child);
  return {
    order: (order: Order) => (child.send(order), answerOf<Tally>(child)),
    stop: () => child.kill('SIGKILL') && once(child, 'exit'),
  };
}

async function measure(
  contestant: Contestant,
  processes: number,
  load: { kind: 'closed'; callers: number } | { kind: 'open'; perSecond: number },
  delayMs = 0,
) {
  const redis = await startRedis();
  const proxy = delayMs > 0 ? await startProxy(redis, { delayMs }) : undefined;
  const { url } = proxy ?? redis;
  const callers = await Promise.all(
    Array.from({ length: processes }, (_, index) => startCaller(contestant, url, `${index}`)),
  );
  const run = (ms: number) => Promise.all(callers.map(({ order }) => order({ ...load, ms })));
  await run(WARM_UP_MS);
  const tallies = await run(RUN_MS);
  await Promise.all(callers.map(({ stop }) => stop()));
  await Promise.all([proxy?.stop(), redis.stop()]);

  const all = tallies.flatMap(({ latencies }) => latencies);
  const fewest = Math.min(...tallies.map(({ latencies }) => latencies.length));
  return {
    'joins/s': rounded((1000 * all.length) / Math.max(...tallies.map(({ ms }) => ms))),
    'p50 ms': percentile(all, 0.5),
    'p99 ms': percentile(all, 0.99),
    'worst process’s p99': Math.max(...tallies.map(({ latencies }) => percentile(latencies, 0.99))),
    'least share, 1 is fair': rounded((fewest * processes) / all.length),
  };
}

function percentile(values: number[], share: number): number {
  return rounded(Float64Array.from(values).sort()[Math.floor(share * values.length)]!);
}

const closed = (contestant: Contestant, processes: number, delayMs?: number) =>
  measure(contestant, processes, { kind: 'closed', callers: CALLERS / processes }, delayMs);

const parts: Record<string, () => Promise<void>> = {
  async versus() {
    const ours = await closed('lobby-sdk', 2);
    const best = await closed('Colyseus, best case', 2);
    const queue = await closed('Colyseus, one queue', 2);
    console.table({ 'lobby-sdk': ours, 'Colyseus, best case': best, 'Colyseus, one queue': queue });
    console.log(`${rounded(ours['joins/s'] / best['joins/s'])}× its best case (target 6×)`);
  },

  async spread() {
    console.table({
      '1 process': await closed('lobby-sdk', 1),
      '4 processes': await closed('lobby-sdk', 4),
      '16 processes': await closed('lobby-sdk', 16),
      '1 process, 1 ms delay': await closed('lobby-sdk', 1, 1),
      '4 processes, 1 ms delay': await closed('lobby-sdk', 4, 1),
    });
  },

  async offered() {
    const result = await measure('lobby-sdk', 4, { kind: 'open', perSecond: 5000 / 4 });
    console.table({ '5,000/s offered (target: p99 under 50 ms)': result });
  },

  async open() {
    const redis = await startRedis({
      config: ['slowlog-log-slower-than 100', 'slowlog-max-len 100000'],
    });
    const filler = await startCaller('lobby-sdk', redis.url, 'filler', 'keep rooms');
    await filler.order({ kind: 'fill', players: 1_000_000 });
    await filler.stop();
    await command(redis, 'slowlog', 'reset');
    const newcomer = await startCaller('lobby-sdk', redis.url, 'newcomer', 'keep rooms');
    const { ms } = await newcomer.order({ kind: 'first join' });
    await newcomer.stop();
    const slowLog = (await command(redis, 'slowlog', 'get', -1)) as [number, number, number][];
    const memory = /used_memory:(\d+)/.exec(String(await command(redis, 'info', 'memory')))!;
    await redis.stop();
    console.table({
      'a million players': {
        'first join, s': rounded(ms / 1000),
        'longest block of Redis, ms (target 50)': Math.max(...slowLog.map((row) => row[2])) / 1000,
        'Redis MB': rounded(Number(memory[1]) / 1e6),
      },
    });
  },
};

const [only] = process.argv.slice(2);
if (only && !Object.hasOwn(parts, only)) throw new Error(`Choose from ${Object.keys(parts)}.`);
console.log(`${availableParallelism()} cores`);
for (const [name, part] of Object.entries(parts)) if (name === (only ?? name)) await part();
