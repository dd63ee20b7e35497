import { createLobby, LobbyError, memoryStore } from 'lobby-sdk';
import { readyCheck, serverPool } from 'lobby-sdk/stages';
import { manualClock, recordOutcomes } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { forTest, openStore } from './redis-fixtures.js';
import { command } from './redis-groups.js';
import { startRedis } from './redis-server.js';
import { secret, server } from './server-fixtures.js';
import { codeOf, fill, statesOf } from './stage-fixtures.js';
import { memoryWorld, players } from './world.js';

const [MINUTE, DAY] = [60_000, 86_400_000];

/** `a` and `b` play on a server, and `c` and `d` are in a ready check. */
async function busyLobby(inner = memoryStore()) {
  const clock = manualClock();
  const blamed = [];
  const witness = {
    name: 'witness',
    onOutcome: ({ type, playerIds }) =>
      ['result', 'cancel'].includes(type) || blamed.push(...playerIds),
  };

  /** A process, whose line to the store can be broken. */
  function start() {
    const line = { fault: undefined };
    const store = {
      ...inner,
      read: (...args) =>
        line.fault === 'down' ? Promise.reject(new Error('down')) : inner.read(...args),
      commit(...args) {
        if (line.fault === 'full') return Promise.reject(new LobbyError('STORE_FULL', 'full.'));
        return line.fault ? Promise.reject(new Error('down')) : inner.commit(...args);
      },
      watch: (name, listener) =>
        inner.watch(name, (commit) => line.fault === 'down' || listener(commit)),
    };
    // Without `waitFor`, since the clock must move on while this process waits for a dead store.
    const own = { now: clock.now, schedule: clock.schedule };
    const pool = serverPool({ secret });
    const lobby = createLobby({
      name: 'busy',
      capacity: 2,
      stages: [readyCheck()],
      plugins: [pool, witness],
      store,
      clock: own,
      storeTiming: { clock: own },
    });
    lobby.on('error', () => {});
    onTestFinished(async () => void (await Promise.all([lobby.close(), clock.advance(10_000)])));
    return { lobby, pool, line };
  }

  const first = start();
  const { lobby, pool } = first;
  await pool.register(server('s', { slots: 9 }));
  const match = await fill(lobby, 'a', 'b');
  for (const id of 'ab') await lobby.act(id, { type: 'accept' });
  await pool.acknowledge('s', match.id);
  for (const id of 'ab') await pool.redeem('s', (await pool.token(id)).token);
  await fill(lobby, 'c', 'd');
  await clock.advance(5000);
  return { clock, start, first, match, blamed };
}

describe.each(['down', 'full'])('when the store is %s for 40 seconds', (fault) => {
  it.each([
    ['the process that lived through it', false, false],
    ['a process that started during it', true, true],
    ['a process that started after it', true, false],
  ])('nobody loses any time if the first back is %s', async (_who, isNew, sawIt) => {
    const { clock, start, first, match } = await busyLobby();
    first.line.fault = fault;
    await clock.advance(20_000);
    let back = isNew && sawIt ? start() : first;
    back.line.fault = fault;
    await clock.advance(20_000);
    if (isNew && !sawIt) back = start();
    back.line.fault = undefined;
    await clock.advance(2000);
    first.line.fault = undefined;
    await clock.advance(10_000);

    expect(await statesOf(back.lobby, 'a', 'c')).toEqual(['in-match', 'stage']);
    const { stage } = await back.lobby.locate('c');
    expect(stage.deadline - clock.now()).toBeGreaterThan(2000);
    expect(stage.deadline - clock.now()).toBeLessThan(7000);
    expect(await codeOf(back.lobby.finish(match.id, { ranks: [1, 2] }))).toBe('ok');
  });
});

describe('when no process runs', () => {
  async function restartedAfter(ms) {
    const world = await busyLobby();
    await world.first.lobby.act('c', { type: 'accept' });
    await world.first.lobby.close();
    await world.clock.advance(ms);
    return { ...world, ...world.start() };
  }

  it('a ready check keeps the time that it had, even if it would just have lasted', async () => {
    const { lobby, clock } = await restartedAfter(14_900);
    await clock.advance(10_000);
    await lobby.act('d', { type: 'accept' });
    expect(await statesOf(lobby, 'c', 'd')).toEqual(['loading', 'loading']);
  });

  it.each([10_000, 20 * MINUTE, 40 * DAY])(
    'for %i ms, nobody is blamed and the result counts',
    async (ms) => {
      const { lobby, clock, match, blamed } = await restartedAfter(ms);
      await clock.advance(2 * MINUTE);
      expect((await lobby.locate('d')).reason).toBe('expired');
      await lobby.finish(match.id, { ranks: [1, 2] });
      expect((await lobby.getMatch(match.id)).rated).toBe(true);
      expect(blamed).toEqual([]);
    },
  );

  it('later dodges count as usual', async () => {
    const { lobby, clock, blamed } = await restartedAfter(20 * MINUTE);
    await clock.advance(MINUTE);
    await lobby.leave('c');
    await fill(lobby, 'x', 'y');
    await lobby.act('x', { type: 'accept' });
    await clock.advance(20_000);
    expect(blamed).toEqual(['y']);
  });
});

it('does not blame a player whose gateway died for missing a ready check', async () => {
  const { clock, start, first, blamed } = await busyLobby();
  const gateway = start();
  await gateway.lobby.connect('c');
  gateway.line.fault = 'down';
  await clock.advance(16_000);
  expect((await first.lobby.locate('c')).reason).toBe('disconnected');
  expect(blamed).toEqual(['d']);
});

it('does not blame one who got back to another gateway with a moment left', async () => {
  const { clock, start, first, blamed } = await busyLobby();
  const connection = await start().lobby.connect('c');
  await connection.close({ excused: true });
  await clock.advance(14_500);
  await first.lobby.connect('c');
  await clock.advance(1000);
  expect((await first.lobby.locate('c')).reason).toBe('expired');
  expect(blamed).toEqual(['d']);
});

it('writes nothing while no countdown is near its end', async () => {
  const [clock, store] = [manualClock(), memoryStore()];
  const lobby = createLobby({ capacity: 2, clock, store });
  await fill(lobby, 'a', 'b');
  const seq = async () => (await store.read('lobby', { kind: 'records' })).head.seq;
  const before = await seq();
  await clock.advance(DAY - 2 * MINUTE);
  expect(await seq()).toBe(before);
  await lobby.close();
});

it('answers reads on a full Redis, with a deadline due, and refuses only writes', async () => {
  const redis = await forTest(startRedis());
  const clock = manualClock();
  const lobby = createLobby({
    capacity: 2,
    stages: [readyCheck()],
    store: openStore({ url: redis.url }),
    clock,
  });
  lobby.on('error', () => {});
  onTestFinished(() => lobby.close());
  const { id } = await fill(lobby, 'a', 'b');
  await command(redis, 'config', 'set', 'maxmemory', '1');
  await clock.advance(40_000);

  const calls = [lobby.locate('a'), lobby.enqueue({ id: 'c' }), lobby.getMatch(id), lobby.status()];
  expect(await Promise.all(calls.map(codeOf))).toEqual(['ok', 'STORE_FULL', 'ok', 'ok']);
  expect(await statesOf(lobby, 'a', 'c')).toEqual(['stage', undefined]);
  await command(redis, 'config', 'set', 'maxmemory', '0');
  expect(await codeOf(lobby.act('a', { type: 'accept' }))).toBe('ok');
});

it('stores no outage for a process that alone was cut off, however far it fell behind', async () => {
  const { clock, start, first, blamed } = await busyLobby();
  const { lobby } = start();
  first.line.fault = 'down';
  for (let round = 0; round < 70; round++) {
    await lobby.enqueue({ id: 'idle' });
    await lobby.leave('idle');
    await clock.advance(1000);
  }
  await fill(lobby, 'e', 'f');
  await lobby.act('e', { type: 'accept' });
  await clock.advance(10_000);
  first.line.fault = undefined;
  await clock.advance(1000);
  await first.lobby.enqueue({ id: 'g' });
  await clock.advance(9000);
  expect(blamed).toContain('f');
});

it('excuses a party member who was queued after a deploy had cut them off', async () => {
  const { open, clock } = memoryWorld();
  const outcomes = [];
  const lobby = open({ capacity: 2, stages: [readyCheck()], plugins: [recordOutcomes(outcomes)] });
  await (await lobby.connect('mate')).close({ excused: true });
  await lobby.enqueue(players('ada', 'mate'));
  await lobby.act('ada', { type: 'accept' });
  await clock.advance(19_000);
  await lobby.connect('mate');
  await clock.advance(1000);
  expect(outcomes.map(({ type }) => type)).toEqual(['cancel']);
});
