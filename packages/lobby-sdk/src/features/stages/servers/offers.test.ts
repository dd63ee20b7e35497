import fc from 'fast-check';
import { createLobby, latencyRegion } from 'lobby-sdk';
import { serverPool } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { secret, server, withPool } from '../../../../../../test/server-fixtures.js';
import {
  cluster,
  codeOf,
  fill,
  idsOf,
  onEachStore,
  statesOf,
} from '../../../../../../test/stage-fixtures.js';

onEachStore('the server pool', (start) => {
  it('offers a match to a server in its region, and shows it as loading until acknowledged', async () => {
    const world = start();
    const { lobby, pool, offersOf, heard } = withPool(
      world,
      {},
      { teams: 2, strategy: latencyRegion() },
    );
    const offered = heard('servers:offered');
    const launched = [];
    lobby.on('match:launched', (match) => launched.push(match.connection));
    await pool.register(server('a-far', { region: 'us' }));
    await pool.register(server('a-other-mode', { region: 'eu', modes: ['arena'] }));
    await pool.register(server('near', { region: 'eu' }));
    for (const id of 'ab') await lobby.enqueue({ id, pings: { eu: 10, us: 150 } });
    await lobby.tick();
    const [match] = (await pool.orders('near')).offers;
    expect(match).toMatchObject({ mode: 'default', region: 'eu', seed: expect.any(Number) });
    expect(match.teams.flatMap(idsOf).sort()).toEqual(['a', 'b']);
    expect(offered).toEqual([{ serverId: 'near', matchId: match.id }]);
    expect(await statesOf(lobby, 'a')).toEqual(['loading']);
    expect(await codeOf(pool.token('a'))).toBe('SERVER_NOT_READY');
    expect(await codeOf(pool.acknowledge('a-far', match.id))).toBe('OFFER_WITHDRAWN');

    await pool.acknowledge('near', match.id);
    await pool.acknowledge('near', match.id);
    expect(launched).toEqual([{ host: 'near' }]);
    expect(await lobby.locate('a')).toMatchObject({
      state: 'in-match',
      match: { connection: { host: 'near' } },
    });
    expect(await offersOf('near')).toEqual([]);
    expect(await codeOf(pool.decline('near', match.id))).toBe('MATCH_IN_PROGRESS');
  });

  it('tries the next server, and in the end lets the players wait again with their age', async () => {
    const world = start();
    const { lobby, pool, offersOf, heard } = withPool(world);
    const unavailable = heard('servers:unavailable');
    for (const id of ['s1', 's2']) await pool.register(server(id));
    const { id, startedAt } = await fill(lobby, 'a', 'b');
    await world.clock.advance(5000);
    expect([await offersOf('s1'), await offersOf('s2')]).toEqual([[], [id]]);
    expect(await codeOf(pool.acknowledge('s1', id))).toBe('OFFER_WITHDRAWN');
    await pool.decline('s2', id);
    await world.clock.advance(25_000);
    expect(unavailable).toMatchObject([{ matchId: id, tried: ['s1', 's2'] }]);
    expect(await lobby.getMatch(id)).toMatchObject({ state: 'cancelled', reason: 'no-server' });
    expect(await lobby.locate('a')).toMatchObject({
      state: 'queued',
      ticket: { enqueuedAt: startedAt },
    });
    // s1 has not been heard from since it let an offer lapse.
    await world.clock.advance(5001);
    expect([await offersOf('s1'), await offersOf('s2')]).toEqual([[], [expect.any(String)]]);
  });

  it('gives no slot twice when two processes start matches at once', async () => {
    const world = start();
    const sides = [withPool(world), withPool(world)];
    const { pool, lobby, offersOf } = sides[0];
    for (const id of ['s1', 's2']) await pool.register(server(id, { slots: 2 }));
    await Promise.all([...'abcdefghijkl'].map((id, i) => sides[i % 2].lobby.enqueue({ id })));
    const offers = [...(await offersOf('s1')), ...(await offersOf('s2'))];
    expect([offers.length, new Set(offers).size]).toEqual([4, 4]);
    await pool.acknowledge('s1', offers[0]);
    await lobby.finish(offers[0]);
    expect((await sides[1].offersOf('s1')).filter((id) => !offers.includes(id))).toHaveLength(1);
  });

  it('frees the players of a server that falls silent, without blame', async () => {
    const world = start();
    const { lobby, pool, arrive, heard } = withPool(world, { heartbeatTimeoutMs: 3000 });
    const lost = heard('servers:lost');
    await pool.register(server('s1', { slots: 2 }));
    const playing = await fill(lobby, 'a', 'b');
    const travelling = await fill(lobby, 'c', 'd');
    for (const { id } of [playing, travelling]) await pool.acknowledge('s1', id);
    await arrive('a');
    await world.clock.advance(2000);
    expect((await pool.heartbeat('s1')).running).toContainEqual({
      matchId: playing.id,
      expected: ['b'],
      bots: [],
    });
    await world.clock.advance(2999);
    expect(lost).toEqual([]);
    await world.clock.advance(1);
    expect(await lobby.getMatch(playing.id)).toMatchObject({ state: 'released', rated: true });
    expect(await lobby.getMatch(travelling.id)).toMatchObject({
      state: 'cancelled',
      reason: 'server-lost',
    });
    expect(await statesOf(lobby, 'a', 'c')).toEqual(['post-match', 'loading']);
    expect(lost).toMatchObject([{ serverId: 's1', reason: 'silent' }]);
    expect(await world.blamed('no-show')).toEqual([]);
    expect(await codeOf(pool.heartbeat('s1'))).toBe('SERVER_NOT_FOUND');
  });
});

it('lets a draining server play on, and moves its open offers', async () => {
  const { lobby, pool, offersOf } = withPool(cluster());
  await pool.register(server('old', { slots: 5 }));
  const running = await fill(lobby, 'a', 'b');
  await pool.acknowledge('old', running.id);
  const offered = await fill(lobby, 'c', 'd');
  await pool.drain('old');
  await pool.register(server('new'));
  await fill(lobby, 'e', 'f');
  expect(await offersOf('new')).toEqual([offered.id]);
  expect(await pool.heartbeat('old')).toMatchObject({
    draining: true,
    offers: [],
    running: [{ matchId: running.id }],
  });
  await lobby.finish(running.id);
  expect([await pool.unregister('old'), await pool.unregister('old')]).toEqual([true, false]);
  expect(idsOf(await pool.list())).toEqual(['new']);
});

it('keeps a match when its server registers again, unless it has restarted', async () => {
  const { lobby, pool } = withPool(cluster());
  await pool.register(server('', { bootId: '1' }));
  const { id } = await fill(lobby, 'a', 'b');
  await pool.acknowledge('', id);
  expect((await pool.register(server('', { bootId: '1' }))).running).toHaveLength(1);
  expect((await pool.register(server('', { bootId: '2' }))).running).toEqual([]);
  expect((await lobby.getMatch(id)).reason).toBe('server-lost');
});

it('counts each slot right through any order of calls and timeouts', async () => {
  const kinds = [
    'match',
    'match',
    'register',
    'restart',
    'unregister',
    'drain',
    'acknowledge',
    'acknowledge',
    'decline',
    'finish',
    'cancel',
    'wait',
  ];
  const moves = fc.array(
    fc.tuple(fc.constantFrom(...kinds), fc.constantFrom('', '__proto__', 's')),
    { maxLength: 50, size: 'max' },
  );
  const property = fc.asyncProperty(moves, async (list) => {
    const world = cluster();
    const { lobby, pool } = withPool(world, {
      heartbeatTimeoutMs: 25_000,
      arrivalTimeoutMs: 15_000,
    });
    for (const [i, [kind, id]] of list.entries()) {
      const orders = await pool.orders(id).catch(() => undefined);
      const [offer, running] = [orders?.offers[0]?.id, orders?.running[0]?.matchId];
      if (kind === 'match') await fill(lobby, `a${i}`, `b${i}`);
      if (kind === 'register' || kind === 'restart')
        await pool.register(server(id, { slots: 2, bootId: kind }));
      if (kind === 'unregister' || (kind === 'drain' && orders)) await pool[kind](id);
      if ((kind === 'acknowledge' || kind === 'decline') && offer) await pool[kind](id, offer);
      if (kind === 'finish' && running) await lobby.finish(running);
      if (kind === 'cancel' && offer) await lobby.cancel(offer, { requeue: true });
      if (kind === 'wait') await world.clock.advance(6000);
      const given = [];
      for (const { id, used, slots } of await pool.list()) {
        const { offers, running } = await pool.orders(id);
        given.push(...idsOf(offers), ...running.map(({ matchId }) => matchId));
        expect(used).toBe(offers.length + running.length);
        expect(used).toBeLessThanOrEqual(slots);
      }
      expect(new Set(given).size).toBe(given.length);
    }
    expect(world.errors).toEqual([]);
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

it('says what is wrong with its set-up', async () => {
  expect(() => serverPool({})).toThrow(/secret/);
  expect(() => serverPool({ secret: 'short' })).toThrow(/32 bytes/);
  const open = (pool) => () => createLobby({ capacity: 2, plugins: [pool] }).close();
  expect(open(serverPool({ secret, noShow: 'backfill' }))).toThrow(/Set backfill/);
  expect(open(serverPool({ secret, noShow: { duel: 'bot' } }))).toThrow(/no mode "duel"/);
  const pool = serverPool({ secret });
  expect(await codeOf(pool.list())).toBe('NOT_SET_UP');
  await expect(pool.register(server('s', { slots: 0 }))).rejects.toThrow(/server.slots/);
  await open(pool)();
  expect(open(pool)).toThrow(/already serves/);
});

it.each([
  ['missed the offer', ({ clock }) => clock.advance(5000), '1'],
  ['restarted before it answered', () => {}, '2'],
])('offers a match again to a server that %s, once it is heard from', async (_, mishap, bootId) => {
  const world = cluster();
  const { lobby, pool } = withPool(world);
  await pool.register(server('only', { slots: 2, bootId: '1' }));
  const { id } = await fill(lobby, 'a', 'b');
  await mishap(world);
  expect(idsOf((await pool.register(server('only', { slots: 2, bootId }))).offers)).toEqual([id]);
  await pool.decline('only', id);
  expect((await pool.heartbeat('only')).offers).toEqual([]);
});

it('tries every server before it goes back to one that missed the offer', async () => {
  const world = cluster();
  const { lobby, pool, heard } = withPool(world);
  const offered = heard('servers:offered');
  const ids = ['s1', 's2', 's3'];
  for (const id of ids) await pool.register(server(id, { slots: 2 }));
  await fill(lobby, 'a', 'b');
  for (const id of ids) {
    await world.clock.advance(5000);
    await pool.heartbeat(id);
  }
  expect(offered.map(({ serverId }) => serverId)).toEqual([...ids, 's1']);
});
