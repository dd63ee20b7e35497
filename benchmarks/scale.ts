// How a join's cost and memory grow with the lobby. Rooms of 4, one caller on the memory store
// unless a row says otherwise; each part has a process of its own.
import { fileURLToPath } from 'node:url';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { Redis } from 'ioredis';
import { createLobby, type Lobby, type LobbyOptions } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { startRedis } from '../test/redis-server.js';
import { answer, closedLoop, inChild, medianMs, rounded } from './load.js';

const MILLION = 1_000_000;
let players = 0;
const join = (lobby: Lobby): Promise<unknown> => lobby.join({ id: `player-${players++}` });

function heap(): number {
  globalThis.gc!();
  return process.memoryUsage().heapUsed;
}

/** A lobby whose matches finish at once, except for those of the first `seated` players. */
async function churning(options: LobbyOptions, seated = 0): Promise<Lobby> {
  let kept = 0;
  const lobby: Lobby = createLobby({
    capacity: 4,
    ...options,
    onMatch: ({ id }) => void ((kept += 4) > seated && lobby.finish(id)),
  });
  await closedLoop(256, seated, () => join(lobby));
  return lobby;
}

async function joinMicros(options: LobbyOptions, seated: number): Promise<number> {
  const lobby = await churning(options, seated);
  const round = (): Promise<void> => closedLoop(1, 100_000, () => join(lobby));
  await round();
  return (await medianMs(5, round)) / 100;
}

async function comeAndGo(
  options: LobbyOptions,
  measure: () => Promise<number> | number,
): Promise<string> {
  const clock = manualClock();
  const lobby = await churning({ ...options, clock });
  const round = async (count: number): Promise<number> => {
    await closedLoop(256, count, () => join(lobby));
    await lobby.idle();
    await clock.advance(11 * 60_000);
    return measure();
  };
  return `${await round(1000)} before, ${await round(MILLION)} after`;
}

const parts: Record<string, (url: string) => Promise<unknown>> = {
  'µs a join, 1,000 seated': () => joinMicros({}, 1000).then(rounded),
  'µs a join, 1,000,000 seated': () => joinMicros({}, MILLION).then(rounded),
  'µs a join, 3 permanent rooms': () => joinMicros({ rooms: 3 }, 0).then(rounded),
  'µs a join, 10,000 permanent rooms': () => joinMicros({ rooms: 10_000 }, 0).then(rounded),
  async 'bytes of heap a seated player'() {
    const before = heap();
    const lobby = await churning({}, MILLION);
    const bytes = (heap() - before) / MILLION;
    await lobby.close();
    return Math.round(bytes);
  },
  'MB of heap around a million players': () => comeAndGo({}, () => rounded(heap() / 2 ** 20)),
  'Redis keys around a million players': (url) =>
    comeAndGo({ store: redisStore({ url }) }, () => new Redis(url).dbsize()),
};

const [part = '', url] = process.argv.slice(2);
if (url) answer(await parts[part]!(url));
else {
  const redis = await startRedis();
  for (const name of Object.keys(parts).filter((each) => each.includes(part))) {
    console.log(`${name}:`, await inChild(fileURLToPath(import.meta.url), name, redis.url));
  }
  await redis.stop();
}
