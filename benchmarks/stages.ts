// What stages cost. Contestants take turns over several rounds, and the medians are compared.
//
// 1. One action, and one deadline, with 10 and with 50,000 rooms of 2v2 in a stage, in memory.
//    Actions go to the same ten rooms, and then to rooms all over, where cache misses count too.
// 2. `act` against `join` in rooms of 5v5 on a local Redis, with 1 and with 256 callers.
// 3. `join` in a mode without stages, alone and beside a mode that has them.
// 4. The handoff of one 5v5 match, with 10 and with 1,000 servers: offer, acknowledgement, ten
//    tokens made and redeemed, and the result.
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, type Lobby, type LobbyOptions, type Stage } from 'lobby-sdk';
import { draft, readyCheck, serverPool } from 'lobby-sdk/stages';
import { manualClock } from 'lobby-sdk/testing';
import { startRedis } from '../test/redis-server.js';
import { closedLoop, medianMs, rounded } from './load.js';

const ROUNDS = 5;
const HOUR_MS = 3_600_000;
const heroes = Array.from({ length: 120 }, (_, i) => `hero-${i}`);
const drafting = draft({ options: heroes, timeoutMs: HOUR_MS });
const hover = (i: number) => ({ type: 'hover', option: heroes[i % heroes.length]! });

/** Every action and every timeout moves its deadline, as a turn of a veto or a draft does. */
const turns = (timeoutMs: number): Stage<number> => ({
  name: 'turns',
  start: () => ({ state: 0, timeoutMs }),
  act: (turn) => ({ state: turn + 1, timeoutMs }),
  onTimeout: (turn) => ({ state: turn + 1, timeoutMs }),
});

function repeat(callers: number, total: number, call: (i: number) => Promise<unknown>) {
  let i = 0;
  return closedLoop(callers, total, () => call(i++));
}

/** Each contestant's median microseconds for one of its `count` operations. */
async function race(
  count: number,
  contestants: { work(): Promise<unknown>; prepare?(): Promise<unknown> }[],
): Promise<number[]> {
  const times = contestants.map((): number[] => []);
  // The first round only warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [i, { work, prepare }] of contestants.entries())
      times[i]!.push(await medianMs(1, work, prepare));
  }
  return times.map((all) => (all.slice(1).sort((a, b) => a - b)[ROUNDS >> 1]! * 1000) / count);
}

async function crowded(rooms: number, stage: Stage) {
  const clock = manualClock();
  const modes = { parked: { stages: [stage] }, ticking: { stages: [turns(1)] } };
  const lobby: Lobby = createLobby({ capacity: 4, teams: 2, modes, clock });
  await repeat(2000, rooms * 4, (i) => lobby.enqueue({ id: `p${i}` }, { mode: 'parked' }));
  await repeat(1, 40, (i) => lobby.enqueue({ id: `t${i}` }, { mode: 'ticking' }));
  let turn = 0;
  const act = (i: number, among: number) =>
    lobby.act(`p${(turn++ * 7919) % (Math.min(rooms, among) * 4)}`, hover(i));
  return { lobby, clock, act };
}

async function bySize(): Promise<void> {
  const rows = [];
  const row = (what: string, [few, many]: number[]) => ({
    what,
    '10 rooms, µs': rounded(few!),
    '50,000 rooms, µs': rounded(many!),
    ratio: rounded(many! / few!),
    target: 'about 1',
  });
  for (const [what, stage] of [
    ['draft hover', drafting],
    ['action that moves its deadline', turns(HOUR_MS)],
  ] as const) {
    const sides = [await crowded(10, stage), await crowded(50_000, stage)];
    // One at a time, or the ten rooms would share their writes within a batch.
    for (const among of [10, Infinity]) {
      const acting = sides.map(({ act }) => ({
        work: () => repeat(1, 5000, (i) => act(i, among)),
      }));
      rows.push(
        row(`${what}, in ${among === 10 ? 'ten rooms' : 'any room'}`, await race(5000, acting)),
      );
    }
    if (stage !== drafting)
      rows.push(
        row(
          'deadline that fires',
          await race(
            5000,
            sides.map(({ clock }) => ({ work: () => clock.advance(500) })),
          ),
        ),
      );
    for (const { lobby } of sides) await lobby.close();
  }
  console.table(rows);
}

/** Times `call` on a fresh lobby in each round, which holds `seated` players already. */
function contestant(
  options: () => LobbyOptions,
  seated: number,
  callers: number,
  total: number,
  call: (lobby: Lobby, i: number) => Promise<unknown>,
) {
  let lobby: Lobby | undefined;
  return {
    async prepare() {
      await lobby?.close();
      lobby = createLobby({ capacity: 10, teams: 2, ...options() });
      await lobby.status();
      await repeat(500, seated, (i) => lobby!.enqueue({ id: `p${i}` }));
    },
    work: () => repeat(callers, total, (i) => call(lobby!, i)),
    close: () => lobby?.close(),
  };
}

async function onRedis(): Promise<void> {
  const redis = await startRedis();
  const store = redisStore({ url: redis.url });
  let lobbies = 0;
  const shape = (stages: Stage[]) => () => ({ name: `bench-${lobbies++}`, store, stages });
  const rows = [];
  for (const [callers, total] of [
    [1, 1000],
    [256, 10_000],
  ] as const) {
    // Neighbouring calls go to different rooms, so that each is a write of its own.
    const spread = (i: number) => `p${(i * 7919) % total}`;
    const sides = [
      contestant(shape([]), 0, callers, total, (lobby, i) => lobby.join({ id: `p${i}` })),
      contestant(shape([readyCheck({ timeoutMs: HOUR_MS })]), total, callers, total, (lobby, i) =>
        lobby.act(spread(i), { type: 'accept' }),
      ),
      contestant(shape([drafting]), total, callers, total, (lobby, i) =>
        lobby.act(spread(i), hover(i)),
      ),
    ];
    const [join, ...acts] = await race(total, sides);
    for (const [i, act] of acts.entries()) {
      rows.push({
        action: ['accept', 'draft hover'][i],
        callers,
        'joins/s': rounded(1e6 / join!),
        'acts/s': rounded(1e6 / act),
        ratio: rounded(join! / act),
        target: '≥ 0.5',
      });
    }
    for (const side of sides) await side.close();
  }
  console.table(rows);
  await store.close();
  await redis.stop();
}

async function withoutStages(): Promise<void> {
  const total = 50_000;
  const sides = [[], [readyCheck(), drafting]].map((stages) =>
    contestant(
      () => ({ modes: { plain: {}, other: { stages } } }),
      0,
      256,
      total,
      (lobby, i) => lobby.join({ id: `p${i}` }, { mode: 'plain' }),
    ),
  );
  const [alone, beside] = await race(total, sides);
  for (const side of sides) await side.close();
  console.table([
    {
      'no stages, joins/s': rounded(1e6 / alone!),
      'beside stages, joins/s': rounded(1e6 / beside!),
      ratio: rounded(alone! / beside!),
      target: 'about 1',
    },
  ]);
}

async function hosting(servers: number) {
  const pool = serverPool({ secret: crypto.randomUUID(), heartbeatTimeoutMs: HOUR_MS });
  const lobby = createLobby({ capacity: 10, teams: 2, plugins: [pool] });
  await repeat(100, servers, (i) =>
    pool.register({ id: `s${i}`, slots: 4, connection: { port: i } }),
  );
  let offer = { serverId: '', matchId: '' };
  lobby.on('servers:offered', (heard) => (offer = heard as typeof offer));
  const ids = Array.from({ length: 10 }, (_, i) => `p${i}`);
  async function play(): Promise<void> {
    await Promise.all(ids.map((id) => lobby.join({ id })));
    await pool.acknowledge(offer.serverId, offer.matchId);
    await Promise.all(
      ids.map(async (id) => pool.redeem(offer.serverId, (await pool.token(id)).token)),
    );
    await lobby.finish(offer.matchId);
  }
  return { lobby, work: () => repeat(1, 100, play) };
}

async function handoff(): Promise<void> {
  const sides = [await hosting(10), await hosting(1000)];
  const [few, many] = await race(100, sides);
  for (const { lobby } of sides) await lobby.close();
  console.table([
    {
      'a match, 10 servers, µs': rounded(few!),
      '1,000 servers, µs': rounded(many!),
      ratio: rounded(many! / few!),
    },
  ]);
}

await onRedis();
await withoutStages();
await handoff();
await bySize();
