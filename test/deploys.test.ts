import { createLobby, latencyRegion, memoryStore, skillWindow } from 'lobby-sdk';
import { readyCheck, serverPool, summaries } from 'lobby-sdk/stages';
import { faultyStore, manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, vi } from 'vitest';
import { secret, server } from './server-fixtures.js';
import { cluster, codeOf, fill, onEachStore, statesOf } from './stage-fixtures.js';
import { heard, many, memoryWorld } from './world.js';

const [MINUTE, DAY] = [60_000, 86_400_000];
const newPool = (options = {}) =>
  serverPool({ secret, heartbeatTimeoutMs: 60 * MINUTE, ...options });

describe('onMatch beside a server pool', () => {
  it('launches only the modes that the pool does not', async () => {
    const world = cluster();
    const [pool, onMatch] = [newPool({ modes: ['ranked'] }), vi.fn(() => 'peer to peer')];
    const lobby = world.open({
      capacity: 1,
      modes: { ranked: {}, casual: {} },
      plugins: [pool],
      onMatch,
    });
    await pool.register(server('s', { slots: 2 }));
    for (const mode of ['ranked', 'casual']) await lobby.join({ id: mode }, { mode });
    const { offers } = await pool.heartbeat('s');
    expect(offers.map(({ mode }) => mode)).toEqual(['ranked']);
    await pool.acknowledge('s', offers[0].id);
    await pool.redeem('s', (await pool.token('ranked')).token);
    await world.clock.advance(5 * MINUTE);

    expect(onMatch.mock.calls.map(([{ mode }]) => mode)).toEqual(['casual']);
    expect(await statesOf(lobby, 'ranked', 'casual')).toEqual(['in-match', 'in-match']);
  });

  it('is never called, with a warning, when the pool has every mode', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const [world, onMatch] = [cluster(), vi.fn()];
    await fill(world.open({ capacity: 2, plugins: [newPool()], onMatch }), 'a', 'b');
    await world.clock.advance(1000);
    expect(onMatch).not.toHaveBeenCalled();
    expect(warn.mock.calls).toMatchObject([[{ code: 'UNUSED_OPTION' }]]);
    warn.mockRestore();
  });

  it('refuses a mode that the lobby lacks', () => {
    expect(() => createLobby({ capacity: 2, plugins: [newPool({ modes: ['rankd'] })] })).toThrow(
      /no mode "rankd"/,
    );
  });
});

onEachStore('a deploy', (start) => {
  it('from onMatch to a pool launches each match once, and holds nobody', async () => {
    const world = start();
    const onMatch = vi.fn(() => 'old');
    const old = world.open({ capacity: 2, onMatch });
    await old.status();
    const pool = newPool();
    const lobby = world.open({ capacity: 2, plugins: [pool] });
    await pool.register(server('s', { slots: 2 }));
    const [byOld, byNew] = [await fill(old, 'a', 'b'), await fill(lobby, 'c', 'd')];
    await world.clock.advance(1000);
    await old.close();

    const { offers } = await pool.heartbeat('s');
    expect([onMatch.mock.calls.map(([{ id }]) => id), offers.map(({ id }) => id)]).toEqual([
      [byOld.id],
      [byNew.id],
    ]);
    await pool.acknowledge('s', byNew.id);
    expect(await statesOf(lobby, 'a', 'c')).toEqual(['in-match', 'in-match']);
  });

  it('that adds plugins gives them the matches that old processes start and finish', async () => {
    const world = start();
    const old = world.open({ capacity: 2 });
    const [pool, results] = [newPool(), summaries()];
    world.open({ capacity: 2, plugins: [pool, results] });
    await pool.register(server('s'));
    const { id } = await fill(old, 'a', 'b');
    expect(await statesOf(old, 'a')).toEqual(['loading']);
    await pool.heartbeat('s');
    await pool.acknowledge('s', id);
    await old.finish(id, { ranks: [1, 2] });

    await pool.heartbeat('s');
    expect(await pool.list()).toMatchObject([{ used: 0 }]);
    expect((await results.get(id)).ranks).toEqual([1, 2]);
    expect([await pool.unregister('s'), world.errors]).toEqual([true, []]);
  });

  it('that adds a ready check takes the answers that reach old processes', async () => {
    const world = start();
    const old = world.open({ capacity: 2 });
    const lobby = world.open({ capacity: 2, stages: [readyCheck()] });
    await old.enqueue({ id: 'a' });
    await fill(lobby, 'b');
    await old.act('a', { type: 'nonsense' });
    await old.act('a', { type: 'accept' });
    await lobby.act('b', { type: 'accept' });
    expect(await statesOf(lobby, 'a', 'b')).toEqual(['in-match', 'in-match']);
    expect(await world.blamed('dodge')).toEqual([]);
  });
});

it('bounds the actions that wait for a process with their stage', async () => {
  const world = cluster();
  const gone = world.open({ capacity: 2, stages: [readyCheck()] });
  await fill(gone, 'a', 'b');
  await gone.close();
  const lobby = world.open({ capacity: 2 });
  const codes = await Promise.all(many(9).map(() => codeOf(lobby.act('a', { type: 'accept' }))));
  expect(codes).toEqual([...Array(8).fill('ok'), 'OVERLOADED']);
  await world.clock.advance(20_000);
  expect(await world.blamed('dodge')).toEqual([]);
});

describe('after the last process with onMatch is killed while it launches a match', () => {
  async function killed() {
    const clock = manualClock();
    const store = faultyStore(memoryStore(), { seed: 1, faults: [], clock });
    const open = (options, view = store.view()) => {
      const timing = { store: view, clock: view.clock, storeTiming: { clock: view.clock } };
      const lobby = createLobby({ name: 'game', capacity: 2, ...timing, ...options });
      return { lobby, view, errors: heard(lobby, 'error') };
    };
    const worker = open({ onMatch: () => new Promise(() => {}) });
    const { id } = await fill(worker.lobby, 'a', 'b');
    worker.view.crash();
    return { clock, open, id };
  }

  it('a pool takes the match over', async () => {
    const { clock, open, id } = await killed();
    const pool = newPool();
    open({ plugins: [pool] });
    await pool.register(server('s'));
    await clock.advance(15_000);
    expect((await pool.heartbeat('s')).offers).toMatchObject([{ id }]);
  });

  it('the next one launches it, though a process without onMatch saw the first die', async () => {
    const { clock, open } = await killed();
    const { lobby } = open({});
    await clock.advance(15_000);
    open({ onMatch: () => 'launched' });
    await clock.advance(1000);
    expect((await lobby.locate('a')).match.connection).toBe('launched');
  });

  it('players stop waiting for it within a minute, and the operator is told', async () => {
    const { clock, open } = await killed();
    const { lobby, errors } = open({});
    await fill(lobby, 'c', 'd');
    await clock.advance(MINUTE);
    await fill(lobby, 'e', 'f');
    expect(await statesOf(lobby, 'a', 'c', 'e')).toEqual(['in-match', 'in-match', 'in-match']);
    expect(errors).toMatchObject([{ code: 'HOOK_MISSING' }]);
  });
});

it('frees the players of a pool that a deploy removes', async () => {
  const world = cluster();
  const pool = newPool();
  const old = world.open({ capacity: 2, plugins: [pool] });
  await pool.register(server('s'));
  const launched = await fill(old, 'a', 'b');
  await pool.acknowledge('s', launched.id);
  await fill(old, 'c', 'd');
  const lobby = world.open({ capacity: 2, onMatch: () => 'new' });
  await world.clock.advance(15_000);
  await old.close();
  await world.clock.advance(MINUTE + 10_000);

  expect((await lobby.getMatch(launched.id)).state).toBe('released');
  expect((await lobby.locate('c')).match.connection).toBe('new');
  expect(world.errors).toEqual(['HOOK_MISSING']);
});

describe('the outcomes of a removed plugin', () => {
  async function removed() {
    const world = memoryWorld();
    const onOutcome = vi.fn();
    const withPlugin = () => world.open({ capacity: 1, plugins: [{ name: 'gone', onOutcome }] });
    const old = withPlugin();
    await old.status();
    await old.close();
    const lobby = world.open({ capacity: 1 });
    await Promise.all(many(1500).map(async ({ id }) => lobby.finish((await fill(lobby, id)).id)));
    const jobs = async () => {
      const { records } = await world.connect().read(`lobby/${world.name}`, { kind: 'records' });
      return records.filter(({ table }) => table.startsWith('$job')).length;
    };
    return { ...world, withPlugin, onOutcome, jobs };
  }

  it('are deleted after two weeks, with an error', async () => {
    const { clock, jobs, errors } = await removed();
    await clock.advance(14 * DAY + 1000);
    expect([await jobs(), errors]).toMatchObject([0, [{ code: 'HOOK_MISSING' }]]);
  });

  it('are delivered if it comes back before then', async () => {
    const { clock, withPlugin, onOutcome, errors } = await removed();
    await clock.advance(13 * DAY);
    withPlugin();
    await clock.advance(2 * DAY);
    expect([onOutcome.mock.calls.length, errors]).toEqual([1500, []]);
  });
});

describe('a queued ticket that the new options would refuse', () => {
  const searching = { capacity: 10, teams: 2, strategy: skillWindow() };

  it.each([
    ['smaller teams', { capacity: 4 }],
    ['a smaller maxPartySize', { maxPartySize: 2 }],
    ['a rule that needs pings', { strategy: latencyRegion() }],
  ])('is removed with a reason after %s, and others stay', async (_change, changes) => {
    const world = cluster();
    const old = world.open(searching);
    await old.enqueue(many(5));
    await old.enqueue({ id: 'solo', pings: { eu: 20 } });
    await old.close();
    const lobby = world.open({ ...searching, ...changes });
    await world.clock.advance(0);
    expect(await lobby.locate('p0')).toEqual({ state: 'removed', reason: 'options-changed' });
    expect(await statesOf(lobby, 'solo')).toEqual(['queued']);
  });

  it('is removed when an old process adds it during the deploy, and only by the newest', async () => {
    const world = cluster();
    const old = world.open({ ...searching, capacity: 4 });
    await old.status();
    const lobby = world.open({ ...searching, strategy: latencyRegion() });
    await lobby.enqueue(many(5).map((player) => ({ ...player, pings: { eu: 20 } })));
    await old.enqueue({ id: 'unmeasured' });
    await world.clock.advance(10_000);
    expect(await statesOf(lobby, 'p0', 'unmeasured')).toEqual(['queued', 'removed']);
  });
});
