// What one player's action costs as their room, and its players' `data`, grow. One caller fills rooms
// for 2,000 players, accepts each ready check, and has every tenth player abandon. Times are means, so
// they include a match's start and its first leaver, which store the whole room once.
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, type Store } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';
import { startRedis } from '../test/redis-server.js';
import { rounded } from './load.js';

const ids = Array.from({ length: 2000 }, (_, at) => `player-${at}`);

async function microseconds(
  who: string[],
  call: (id: string) => Promise<unknown>,
): Promise<number> {
  const start = performance.now();
  for (const id of who) await call(id);
  return rounded((1000 * (performance.now() - start)) / who.length);
}

async function measure(store: Store | undefined, capacity: number, bytes: number) {
  const stages = [readyCheck({ timeoutMs: 600_000 })];
  const lobby = createLobby({ name: crypto.randomUUID(), capacity, store, stages });
  const extra = bytes > 0 ? { data: 'x'.repeat(bytes) } : {};
  await lobby.status();
  const row = {
    store: store ? 'Redis' : 'memory',
    capacity,
    'data, bytes': bytes,
    'join, µs': await microseconds(ids, (id) => lobby.join({ id, ...extra })),
    'act, µs': await microseconds(ids, (id) => lobby.act(id, { type: 'accept' })),
    'abandon, µs': await microseconds(
      ids.filter((_id, at) => at % 10 === 0),
      (id) => lobby.abandon(id),
    ),
  };
  await lobby.close();
  return row;
}

const redis = await startRedis();
const remote = redisStore({ url: redis.url });
const rows = [];
for (const store of [undefined, remote]) {
  for (const warmUp of [10, 100, 10]) await measure(store, warmUp, warmUp);
  for (const bytes of [0, 2000])
    for (const capacity of [10, 100, 1000]) rows.push(await measure(store, capacity, bytes));
}
console.table(rows);
await remote.close();
await redis.stop();
