// Joins per second into rooms of 4, beside Colyseus's matchMaker.joinOrCreate. Closed-loop callers
// yield to the event loop between joins. Each figure is the median of three rounds after a warm-up,
// in a process of its own. A Colyseus join also builds the room object that will host the game; ours
// runs onMatch as a durable job, and finishes the match from there.
import { fileURLToPath } from 'node:url';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, type Lobby } from 'lobby-sdk';
import { startRedis } from '../test/redis-server.js';
import { answer, closedLoop, inChild, medianMs, rounded } from './load.js';

interface Case {
  name: string;
  callers: number;
  /** Joins in a round, for us and for Colyseus: enough for about a second each. */
  joins: [ours: number, theirs: number];
  target?: number;
  redis?: boolean;
  keepRooms?: boolean;
  /** Gives each Colyseus caller a queue of its own. We stay on one. */
  keyed?: boolean;
}

const cases: Case[] = [
  { name: 'memory, 1 caller', callers: 1, joins: [200_000, 40_000], target: 3 },
  { name: 'memory, 256 callers', callers: 256, joins: [200_000, 40_000], target: 5 },
  {
    name: 'memory, 5,000 rooms stay',
    callers: 1,
    joins: [20_000, 20_000],
    target: 25,
    keepRooms: true,
  },
  { name: 'Redis, 1 caller', callers: 1, joins: [10_000, 4000], target: 2.5, redis: true },
  {
    name: 'Redis, 256, their best case',
    callers: 256,
    joins: [80_000, 8192],
    target: 12,
    redis: true,
    keyed: true,
  },
  { name: 'Redis, 256, one queue', callers: 256, joins: [80_000, 1024], redis: true },
];

async function ours({ callers, joins: [total], keepRooms }: Case, url?: string): Promise<number> {
  const store = url ? redisStore({ url }) : undefined;
  let lobby: Lobby | undefined;
  let players = 0;
  const open = async (): Promise<void> => {
    await lobby?.close();
    const onMatch = keepRooms ? () => {} : ({ id }: { id: string }) => void lobby!.finish(id);
    lobby = createLobby({ capacity: 4, store, onMatch });
  };
  const round = (): Promise<void> =>
    closedLoop(callers, total, () => lobby!.join({ id: `p${players++}` }));
  await open();
  await round();
  return total / (await medianMs(3, round, keepRooms ? open : undefined));
}

async function theirs(
  { callers, joins: [, total], keepRooms, keyed }: Case,
  redisUrl?: string,
): Promise<number> {
  const { startColyseus } = await import('./colyseus.js');
  const colyseus = await startColyseus({ redisUrl, keepRooms });
  const run = (count: number): Promise<void> =>
    closedLoop(callers, count, (caller) => colyseus.join(keyed ? caller : undefined));
  await run(keepRooms ? 2000 : total);
  return total / (await medianMs(3, () => run(total), colyseus.clear));
}

const [role, index, url] = process.argv.slice(2);
if (role === 'ours' || role === 'theirs') {
  answer(1000 * (await { ours, theirs }[role](cases[Number(index)]!, url)));
} else {
  const rows = [];
  for (const [i, { name, redis, target }] of cases.entries()) {
    if (role && !name.includes(role)) continue;
    const rate = async (who: string): Promise<number> => {
      const server = redis ? await startRedis() : undefined;
      const args = [who, String(i), ...(server ? [server.url] : [])];
      return inChild<number>(fileURLToPath(import.meta.url), ...args).finally(() => server?.stop());
    };
    const [lobby, colyseus] = [await rate('ours'), await rate('theirs')];
    const ratio = rounded(lobby / colyseus);
    rows.push({
      work: name,
      'lobby-sdk': rounded(lobby),
      Colyseus: rounded(colyseus),
      ratio,
      target: target ?? '',
    });
  }
  console.table(rows);
}
