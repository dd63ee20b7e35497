import { expect, it } from 'vitest';
import { server, withPool } from '../../../../../../test/server-fixtures.js';
import {
  cluster,
  codeOf,
  fill,
  onEachStore,
  statesOf,
} from '../../../../../../test/stage-fixtures.js';

async function hosted(world, poolOptions, options, ids = ['a', 'b']) {
  const side = withPool(world, poolOptions, options);
  await side.pool.register(server('s'));
  const { id } = await fill(side.lobby, ...ids);
  await side.pool.acknowledge('s', id);
  return { ...side, id };
}

onEachStore('a token', (start) => {
  it('works once when it is redeemed on two processes at once, and a reconnect gets a new one', async () => {
    const world = start();
    const { pool, arrive, id } = await hosted(world);
    const other = withPool(world).pool;
    const { token, ...rest } = await other.token('a');
    expect(rest).toEqual({
      matchId: id,
      serverId: 's',
      connection: { host: 's' },
      expiresAt: world.clock.now() + 60_000,
    });
    const codes = await Promise.all([pool, other].map((each) => codeOf(each.redeem('s', token))));
    expect(codes.sort()).toEqual(['TOKEN_USED', 'ok']);
    expect(await arrive('a')).toMatchObject({ playerId: 'a', isReconnect: true, match: { id } });
    expect(await arrive('b')).toMatchObject({ playerId: 'b', isReconnect: false });
    expect(await codeOf(pool.redeem('s', token))).toBe('TOKEN_USED');
  });
});

it('refuses a token that is altered, foreign, for another server, late or of an ended match', async () => {
  const world = cluster();
  const { pool, lobby, id } = await hosted(world, { tokenTtlMs: 5000 }, {}, ['\ud800', '']);
  const { token } = await pool.token('\ud800');
  const [head, , signature] = token.split('.');
  const others = (await pool.token('')).token.split('.')[1];
  const foreign = await withPool(world, { secret: 'x'.repeat(32) }).pool.token('');
  for (const bad of [
    `${head}.${others}.${signature}`,
    foreign.token,
    '',
    'x'.repeat(1e5),
    undefined,
  ])
    expect(await codeOf(pool.redeem('s', bad))).toBe('TOKEN_INVALID');
  expect(await codeOf(pool.redeem('', token))).toBe('TOKEN_INVALID');
  expect(await codeOf(pool.token('stranger', id))).toBe('NOT_IN_MATCH');
  await world.clock.advance(5000);
  expect(await codeOf(pool.redeem('s', token))).toBe('TOKEN_EXPIRED');
  expect((await pool.redeem('s', (await pool.token('\ud800')).token)).playerId).toBe('\ud800');

  const [leaver, stayer] = [await pool.token(''), await pool.token('\ud800')];
  await lobby.abandon('');
  expect(await codeOf(pool.redeem('s', leaver.token))).toBe('NOT_IN_MATCH');
  await lobby.finish(id);
  expect(await codeOf(pool.redeem('s', stayer.token))).toBe('NOT_IN_MATCH');
  expect(await codeOf(pool.token('\ud800'))).toBe('NOT_IN_MATCH');
});

it('never lets a token reach the store, an event or a location', async () => {
  const world = cluster();
  const commits = [];
  const store = world.connect();
  const commit = store.commit.bind(store);
  store.commit = (name, each, ...rest) => (commits.push(each), commit(name, each, ...rest));
  const { pool, lobby } = await hosted(world);
  const { token } = await pool.token('a');
  await pool.redeem('s', token);
  const everything = JSON.stringify([
    commits,
    await lobby.locate('a'),
    await lobby.locate('b'),
    await pool.orders('s'),
  ]);
  expect(everything).toContain('servers:arrived');
  expect(everything).not.toContain(token.split('.')[2]);
});

onEachStore('a no-show', (start) => {
  it('cancels the match by default, and those who came wait again', async () => {
    const world = start();
    const { lobby, arrive, id } = await hosted(world);
    await arrive('a');
    await world.clock.advance(60_000);
    expect(await lobby.getMatch(id)).toMatchObject({ state: 'cancelled', reason: 'no-show' });
    expect(await lobby.locate('b')).toEqual({ state: 'removed', reason: 'no-show' });
    expect(await statesOf(lobby, 'a')).toEqual(['seated']);
    expect(await world.blamed('no-show')).toEqual(['b']);
  });

  it('is replaced by backfill where the mode has it, and the replacement gets their own time', async () => {
    const world = start();
    const { lobby, pool, arrive, id } = await hosted(world, {}, { backfill: true, maxRooms: 1 });
    await arrive('a');
    for (const player of 'cd') await lobby.enqueue({ id: player });
    await world.clock.advance(119_999);
    expect(await pool.attendance(id)).toEqual({ matchId: id, expected: ['c'], bots: [] });
    await world.clock.advance(1);
    expect(await arrive('d')).toMatchObject({
      match: { id, state: 'running', backfilled: ['c', 'd'] },
    });
    expect(await world.blamed('no-show')).toEqual(['b', 'c']);
    expect(world.errors).toEqual([]);
  });
});

it('marks a no-show for a bot, until a backfill takes the seat', async () => {
  const world = cluster();
  const { lobby, pool, arrive, heard, id } = await hosted(
    world,
    { noShow: { default: 'bot' } },
    { backfill: true, teams: 2 },
  );
  const noShows = heard('servers:no-show');
  await arrive('a');
  await world.clock.advance(60_000);
  expect(noShows).toEqual([{ serverId: 's', matchId: id, playerIds: ['b'], policy: 'bot' }]);
  expect((await pool.orders('s')).running).toEqual([{ matchId: id, expected: [], bots: ['b'] }]);
  await lobby.enqueue({ id: 'c' });
  expect(await pool.attendance(id)).toEqual({ matchId: id, expected: ['c'], bots: [] });
});

it('frees the slot when nobody comes, and blames neither a leaver twice nor whom they left alone', async () => {
  const world = cluster();
  const { lobby, pool } = await hosted(world);
  await lobby.abandon('a');
  await lobby.enqueue({ id: 'a' });
  await world.clock.advance(60_000);
  expect([await world.blamed('abandon'), await world.blamed('no-show')]).toEqual([['a'], []]);
  expect(await statesOf(lobby, 'a')).toEqual(['seated']);
  expect(await pool.list()).toMatchObject([{ used: 0 }]);
  expect(world.errors).toEqual([]);
});

it('expects nobody in a released match, and still lets its players in', async () => {
  const world = cluster();
  const { lobby, pool, id } = await hosted(world);
  await lobby.release(id);
  await world.clock.advance(120_000);
  expect(await world.blamed('no-show')).toEqual([]);
  expect((await pool.redeem('s', (await pool.token('a', id)).token)).match.state).toBe('released');
});

it('gives a drop-in player who comes back a token that the old one cannot stand in for', async () => {
  const { lobby, pool, arrive } = await hosted(cluster(), {}, { dropIn: true });
  const old = await pool.token('b');
  await lobby.leave('b');
  await lobby.enqueue({ id: 'b' });
  expect(await codeOf(pool.redeem('s', old.token))).toBe('TOKEN_USED');
  expect((await arrive('b')).isReconnect).toBe(false);
});

it('blames nobody for not reaching a server that died late in their time to arrive', async () => {
  const world = cluster();
  const { lobby, pool, id } = await hosted(world, { heartbeatTimeoutMs: 30_000 });
  for (const ms of [20_000, 15_000]) {
    await world.clock.advance(ms);
    await pool.heartbeat('s');
  }
  await world.clock.advance(30_000);
  expect(await lobby.getMatch(id)).toMatchObject({ state: 'cancelled', reason: 'server-lost' });
  expect(await world.blamed('no-show')).toEqual([]);
  expect(await statesOf(lobby, 'a', 'b')).toEqual(['loading', 'loading']);
});

it('still finds a no-show on a server whose heartbeats are far apart', async () => {
  const world = cluster();
  const { pool, arrive } = await hosted(world, { heartbeatTimeoutMs: 30_000 });
  await arrive('a');
  for (let beat = 0; beat < 4; beat++) {
    await world.clock.advance(20_000);
    await pool.heartbeat('s');
  }
  expect(await world.blamed('no-show')).toEqual(['b']);
});

onEachStore('a player who went offline in a match that is then called off', (start) => {
  async function calledOff(graceMs, meanwhile?) {
    const world = start();
    const { lobby, pool } = await hosted(world);
    await (await lobby.connect('b', { graceMs })).close();
    await meanwhile?.(lobby);
    await pool.unregister('s');
    return { world, lobby };
  }

  it.each([0, 5000])('is not matched again, and leaves unblamed after %i ms', async (graceMs) => {
    const { world, lobby } = await calledOff(graceMs);
    await world.clock.advance(graceMs);
    expect(await lobby.locate('b')).toEqual({ state: 'removed', reason: 'disconnected' });
    expect(await statesOf(lobby, 'a')).toEqual(['seated']);
    expect(await world.blamed('abandon')).toEqual([]);
  });

  it('waits again like the others if they had come back', async () => {
    const { world, lobby } = await calledOff(1000, (lobby) => lobby.connect('b'));
    await world.clock.advance(1000);
    expect(await statesOf(lobby, 'a', 'b')).toEqual(['loading', 'loading']);
  });
});
