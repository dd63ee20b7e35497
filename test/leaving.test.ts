import { readyCheck, serverPool } from 'lobby-sdk/stages';
import { describe, expect, it } from 'vitest';
import { ranked } from './ranked-fixtures.js';
import { secret, server } from './server-fixtures.js';
import { cluster, codeOf, fill, idsOf, onEachStore, statesOf } from './stage-fixtures.js';
import { heard } from './world.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

onEachStore('a duel that both players leave', (start) => {
  it('frees them, blames only the first, and is still rated by its result', async () => {
    const { lobby, blamed, ratingsOf } = ranked({}, start());
    const { id } = await fill(lobby, 'loser', 'winner');
    await lobby.abandon('loser');
    await lobby.abandon('winner');
    expect(await lobby.getMatch(id)).toMatchObject({
      state: 'released',
      abandoned: ['loser'],
      excused: ['winner'],
    });
    expect((await lobby.status()).rooms).toEqual([]);
    await lobby.enqueue({ id: 'winner' });

    await lobby.finish(id, { ranks: { winner: 1, loser: 2 } });
    expect(await ratingsOf('winner', 'loser')).toEqual([1516, 1484]);
    expect(await blamed('abandon')).toEqual(['loser']);
    expect(await statesOf(lobby, 'winner')).toEqual(['seated']);
  });
});

describe('a leaver', () => {
  it.each([
    ['is cancelled', (lobby, id) => lobby.cancel(id)],
    ['finishes without ranks', (lobby, id) => lobby.finish(id)],
    ['is never reported', (_lobby, _id, clock) => clock.advance(DAY)],
  ])(
    'loses at once and only once, and the other keeps their rating, when the match %s',
    async (_how, end) => {
      const { lobby, clock, board, ratingsOf } = ranked({});
      const { id } = await fill(lobby, 'leaver', 'stayer');
      await lobby.abandon('leaver');
      expect(await ratingsOf('leaver')).toEqual([1484]);
      await end(lobby, id, clock);
      expect(await ratingsOf('leaver', 'stayer')).toEqual([1484, 1500]);
      expect(await board.changeOf('leaver', id)).toMatchObject({
        outcome: 'loss',
        delta: -16,
      });
      expect((await board.get('stayer')).matches).toBe(0);
    },
  );

  it('loses nothing by leaving an unrated match', async () => {
    const { lobby, ratingsOf } = ranked({});
    const { id: roomId } = await lobby.createRoom();
    for (const id of 'ab') await lobby.join({ id }, { roomId });
    const { match } = await lobby.locate('a');
    await lobby.abandon('a');
    await lobby.cancel(match.id);
    expect(await ratingsOf('a', 'b')).toEqual([1500, 1500]);
  });

  it('costs a stranger on their team nothing, but cannot spare their own party a loss', async () => {
    const { lobby, ratingsOf } = ranked({ capacity: 6, teams: 2 });
    const { id } = await fill(lobby, ['leaver', 'friend'], ['x', 'y', 'z'], 'stranger');
    await lobby.abandon('leaver');
    await lobby.finish(id, { ranks: { x: 1, stranger: 2 } });
    expect(await ratingsOf('leaver', 'friend', 'stranger', 'x')).toEqual([1484, 1484, 1500, 1516]);
  });

  it('is blamed while any opponent still plays', async () => {
    const { lobby, blamed } = ranked({ capacity: 4, teams: 2 });
    await fill(lobby, ['a', 'b'], ['c', 'd']);
    for (const id of 'acbd') await lobby.abandon(id);
    expect(await blamed('abandon')).toEqual(['a', 'b', 'c']);
  });
});

it('tells a dodger’s party mate that it was not their doing', async () => {
  const { lobby, blamed } = ranked({ capacity: 4, teams: 2, stages: [readyCheck()] });
  const removed = heard(lobby, 'ticket:removed');
  await fill(lobby, ['a', 'b'], ['c', 'd']);
  await lobby.act('a', { type: 'accept' });
  await lobby.act('b', { type: 'decline' });
  expect(removed.map(({ players, reason }) => [idsOf(players), reason])).toEqual([
    [['a'], 'party-dodged'],
    [['b'], 'dodged'],
  ]);
  expect((await lobby.locate('a')).reason).toBe('party-dodged');
  expect(await blamed('dodge')).toEqual(['b']);
});

describe('a released match', () => {
  it('can be finished for 30 days', async () => {
    const { lobby, clock, ratingsOf } = ranked({});
    const [slow, forgotten] = [await fill(lobby, 'a', 'b'), await fill(lobby, 'c', 'd')];
    for (const { id } of [slow, forgotten]) await lobby.release(id);
    await clock.advance(30 * DAY - 1);
    await lobby.finish(slow.id, { ranks: { a: 1, b: 2 } });
    expect(await ratingsOf('a', 'b')).toEqual([1516, 1484]);
    await clock.advance(1);
    expect(await lobby.getMatch(forgotten.id)).toMatchObject({
      state: 'cancelled',
      reason: 'expired',
    });
  });

  it('ends at a matchTtlMs that was set', async () => {
    const { lobby, clock } = ranked({ matchTtlMs: HOUR });
    const { id } = await fill(lobby, 'a', 'b');
    await lobby.release(id);
    await clock.advance(HOUR);
    expect((await lobby.getMatch(id)).state).toBe('cancelled');
  });

  it('does not bring back a player who was erased weeks before its result', async () => {
    const { lobby, clock, board } = ranked({});
    const { id } = await fill(lobby, 'a', 'b');
    await lobby.release(id);
    await clock.advance(1);
    await board.erasePlayer('a');
    await clock.advance(29 * DAY);
    await lobby.finish(id, { ranks: [1, 2] });
    expect([(await board.get('a')).matches, (await board.get('b')).matches]).toEqual([0, 1]);
  });
});

describe('on a game server', () => {
  async function playing({ arrive = 'ab', registration = {}, ...poolOptions } = {}) {
    const pool = serverPool({ secret, ...poolOptions });
    const side = ranked({ plugins: [pool] }, cluster());
    await pool.register(server('s', registration));
    const { id } = await fill(side.lobby, 'a', 'b');
    await pool.acknowledge('s', id);
    for (const playerId of arrive) await pool.redeem('s', (await pool.token(playerId)).token);
    return { ...side, pool, id };
  }
  const patient = { heartbeatTimeoutMs: HOUR };

  it.each([
    ['a', [1500, 1484]],
    ['', [1484, 1484]],
  ])('a no-show loses, and whoever came (%j) is unchanged', async (arrive, ratings) => {
    const { clock, ratingsOf } = await playing({ ...patient, arrive });
    await clock.advance(MINUTE);
    expect(await ratingsOf('a', 'b')).toEqual(ratings);
  });

  it('a match whose server fell silent frees its players, and its result counts', async () => {
    const { lobby, clock, id, ratingsOf, blamed } = await playing();
    await clock.advance(31_000);
    expect(await statesOf(lobby, 'a', 'b')).toEqual(['post-match', 'post-match']);
    await clock.advance(HOUR);
    await lobby.finish(id, { ranks: { a: 1, b: 2 } });
    expect(await ratingsOf('a', 'b')).toEqual([1516, 1484]);
    expect([await blamed('no-show'), await blamed('abandon')]).toEqual([[], []]);
  });

  it.each([
    ['same', 1],
    ['new', 0],
  ])('a silent server that returns with the %s bootId runs %i matches', async (bootId, count) => {
    const { lobby, clock, pool, id } = await playing({ registration: { bootId: 'same' } });
    await clock.advance(31_000);
    expect(await codeOf(pool.heartbeat('s'))).toBe('SERVER_NOT_FOUND');
    expect((await pool.register(server('s', { bootId }))).running).toHaveLength(count);
    expect(await pool.list()).toMatchObject([{ used: count }]);
    await lobby.finish(id, { ranks: [1, 2] });
    expect(await pool.list()).toMatchObject([{ used: 0 }]);
  });

  it('a match that everyone left gives its slot back after five minutes, and can be reported', async () => {
    const { lobby, clock, pool, id, ratingsOf } = await playing(patient);
    for (const playerId of 'ba') await lobby.abandon(playerId);
    await clock.advance(5 * MINUTE - 1);
    expect((await pool.orders('s')).running).toHaveLength(1);
    await clock.advance(1);
    expect([(await pool.orders('s')).running, await pool.list()]).toMatchObject([
      [],
      [{ used: 0 }],
    ]);
    await lobby.finish(id, { ranks: { a: 1, b: 2 } });
    expect(await ratingsOf('a', 'b')).toEqual([1516, 1484]);
    expect(await pool.list()).toMatchObject([{ used: 0 }]);
  });

  it('a ticket for a region without servers traps nobody twice', async () => {
    const pool = serverPool({ secret, ...patient });
    const { lobby, clock } = ranked({ plugins: [pool] });
    await pool.register(server('s', { region: 'eu' }));
    await lobby.enqueue({ id: 'honest' });
    await lobby.enqueue({ id: 'trap' }, { regions: ['nowhere'] });
    await clock.advance(36_000);
    await lobby.enqueue({ id: 'another' }, { regions: ['nowhere'] });
    expect(await statesOf(lobby, 'honest', 'trap')).toEqual(['seated', 'loading']);
    expect((await fill(lobby, 'next')).region).toBe('eu');
    expect(await lobby.regions()).toEqual(['eu']);
  });

  it('nobody is blamed who tried a server that nobody could reach', async () => {
    const { clock, pool, blamed, ratingsOf } = await playing({ ...patient, arrive: '' });
    await pool.token('a');
    await clock.advance(MINUTE);
    expect(await blamed('no-show')).not.toContain('a');
    expect(await ratingsOf('a')).toEqual([1500]);
  });

  it('asking for a token is no excuse when others got in', async () => {
    const { clock, pool, blamed } = await playing({ ...patient, arrive: '' });
    await pool.token('b');
    await pool.redeem('s', (await pool.token('a')).token);
    await clock.advance(MINUTE);
    expect(await blamed('no-show')).toEqual(['b']);
  });

  it.each([
    ['is heard from again', ({ pool }) => pool.heartbeat('s'), 1484],
    [
      'reports after all',
      async ({ clock, lobby, id }) =>
        clock.advance(MINUTE).then(() => lobby.finish(id, { ranks: { a: 1, b: 2 } })),
      1484,
    ],
    ['has restarted', ({ pool }) => pool.register(server('s', { bootId: 'new' })), 1500],
    ['never returns', ({ clock }) => clock.advance(31 * DAY), 1500],
  ])('leaving a silent server is judged when it %s', async (_then, next, rating) => {
    const side = await playing();
    await side.clock.advance(10_000);
    await side.lobby.abandon('a');
    expect(await side.blamed('abandon')).toEqual([]);
    await next(side);
    expect(await side.ratingsOf('a')).toEqual([rating]);
    expect(await side.blamed('abandon')).toEqual(rating < 1500 ? ['a'] : []);
  });

  it.each([
    [true, 1484],
    [false, 1500],
  ])('leaving while it loads is judged by whether a server comes (%s)', async (comes, rating) => {
    const pool = serverPool({ secret, ...patient });
    const { lobby, clock, ratingsOf } = ranked({ plugins: [pool] });
    const { id } = await fill(lobby, 'a', 'b');
    await clock.advance(20_000);
    await lobby.abandon('a');
    if (comes) await pool.register(server('s')).then(() => pool.acknowledge('s', id));
    await clock.advance(15_000);
    expect(await ratingsOf('a')).toEqual([rating]);
  });

  it('a server that is back can name who quits, and their next match goes on', async () => {
    const { lobby, clock, pool, id, ratingsOf } = await playing({ registration: { bootId: '1' } });
    await clock.advance(31_000);
    await pool.register(server('s', { bootId: '1' }));
    await lobby.enqueue({ id: 'a' });
    expect(await lobby.abandon('a', { matchId: id })).toBe(true);
    expect(await lobby.abandon('a', { matchId: id })).toBe(false);
    await lobby.finish(id, { ranks: { a: 1, b: 2 } });
    expect([await ratingsOf('a'), await statesOf(lobby, 'a')]).toEqual([[1484], ['seated']]);
  });

  it('a released match outlives a restart of its server', async () => {
    const { lobby, pool, id } = await playing();
    await lobby.release(id);
    await pool.register(server('s', { bootId: 'new' }));
    expect(await codeOf(lobby.finish(id, { ranks: [1, 2] }))).toBe('ok');
  });

  it('a draining server goes on draining after a silence', async () => {
    const { clock, pool } = await playing({ registration: { bootId: '1' } });
    await pool.drain('s');
    await clock.advance(35_000);
    expect((await pool.register(server('s', { bootId: '1' }))).draining).toBe(true);
  });

  it('a party that plays itself and leaves holds no slot, and little memory', async () => {
    const pool = serverPool({ secret, ...patient });
    const blocks = { name: 'blocks', admit: () => ({ players: [{ avoid: ['x'.repeat(256)] }] }) };
    const { lobby, clock } = ranked({ plugins: [pool, blocks] });
    await pool.register(server('s'));
    const { id } = await fill(lobby, ['a', 'b']);
    await pool.acknowledge('s', id);
    await pool.redeem('s', (await pool.token('a')).token);
    for (const playerId of 'ab') await lobby.abandon(playerId);
    expect(await pool.list()).toMatchObject([{ used: 0 }]);
    expect(JSON.stringify(await lobby.getMatch(id))).not.toContain('xxx');
    await clock.advance(10 * MINUTE);
    expect((await lobby.getMatch(id)).state).toBe('cancelled');
  });
});

it('leaves a stage alone when told to leave only if waiting', async () => {
  const { lobby, blamed } = ranked({ stages: [readyCheck()] });
  await fill(lobby, 'a', 'b');
  await lobby.enqueue({ id: 'c' });
  const answers = await Promise.all(['a', 'c'].map((id) => lobby.leave(id, { ifWaiting: true })));
  expect([answers, await blamed('dodge')]).toEqual([[false, true], []]);
});

it('marks a cancelled match as launched only if its game had begun', async () => {
  const lobby = cluster().open({ capacity: 1, stages: [readyCheck()] });
  const [prepared, played] = [await fill(lobby, 'a'), await fill(lobby, 'b')];
  await lobby.act('b', { type: 'accept' });
  for (const { id } of [prepared, played]) await lobby.cancel(id);
  expect((await lobby.getMatch(prepared.id)).wasLaunched).toBeUndefined();
  expect((await lobby.getMatch(played.id)).wasLaunched).toBe(true);
});
