// The median time of every public call, one at a time, in memory and on Redis, at a usual size and
// at ten times that. Each scene in calls/ runs in a process of its own; name one to run only that.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { Redis } from 'ioredis';
import { memoryStore } from 'lobby-sdk';
import { startRedis } from '../test/redis-server.js';
import type { Call, Scene } from './calls/scene.js';
import { answer, inChild, medianMs, rounded } from './load.js';

const ROUNDS = 300;
const SLOW_MS = 2;

const load = async (name: string): Promise<Scene> =>
  ((await import(`./calls/${name}.js`)) as { scene: Scene }).scene;

async function micros(call: Call): Promise<number> {
  let round = 0;
  const time = (rounds: number): Promise<number> =>
    medianMs(
      rounds,
      async () => call.run(round),
      async () => {
        round++;
        await call.before?.(round);
        await new Promise((resolve) => setImmediate(resolve));
      },
    );
  if ((await time(5)) > SLOW_MS) return rounded(1000 * (await time(15)));
  await time(ROUNDS);
  return rounded(1000 * (await time(ROUNDS)));
}

const [only = '', size, url] = process.argv.slice(2);
if (size) {
  const scene = await load(only);
  const calls = await scene.open(url ? redisStore({ url }) : memoryStore(), Number(size));
  const times: Record<string, number> = {};
  for (const [name, call] of Object.entries(calls)) {
    times[name] = await micros('run' in call ? call : { run: call });
  }
  answer(times);
} else {
  const redis = await startRedis();
  const admin = new Redis(redis.url);
  const names = readdirSync(new URL('calls', import.meta.url))
    .filter((file) => file.endsWith('.ts') && file !== 'scene.ts')
    .map((file) => file.slice(0, -3));
  for (const name of names.filter((each) => each.includes(only))) {
    const { usual, unit } = await load(name);
    const rows: Record<string, Record<string, number>> = {};
    for (const [store, ...address] of [['Memory'], ['Redis', redis.url]]) {
      for (const count of [usual, 10 * usual]) {
        await admin.flushall();
        const script = fileURLToPath(import.meta.url);
        const times = await inChild<Record<string, number>>(script, name, `${count}`, ...address);
        for (const [call, time] of Object.entries(times)) {
          (rows[call] ??= {})[`${store}, ${count}`] = time;
        }
      }
    }
    console.log(`${name}: µs a call, by store and number of ${unit}`);
    console.table(rows);
  }
  admin.disconnect();
  await redis.stop();
}
