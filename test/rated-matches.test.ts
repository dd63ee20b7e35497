import { publicView, Refusal, skillWindow } from 'lobby-sdk';
import { readyCheck, rematch, vote } from 'lobby-sdk/stages';
import { describe, expect, it } from 'vitest';
import { ranked } from './ranked-fixtures.js';
import { cluster, codeOf, fill, idsOf } from './stage-fixtures.js';
import { failure, heard, inTurn, many, matchOf, players } from './world.js';

describe('a forced match', () => {
  const strategy = skillWindow({ maxWaitMs: 1000 });

  it.each([
    ['with a ladder', (options) => ranked(options, cluster(), {})],
    ['without one', (options, world = cluster()) => ({ ...world, lobby: world.open(options) })],
  ])('is unrated when the favourite is all but sure, %s', async (_how, open) => {
    async function isRated(...ratings) {
      const { lobby, clock } = open({ capacity: 2, strategy });
      for (const rating of ratings)
        await lobby.enqueue({ id: `p${rating}`, rating, deviation: 50 });
      await clock.advance(3000);
      const match = await matchOf(lobby, `p${ratings[0]}`);
      expect(match.quality.forced).toBe(true);
      return match.rated;
    }
    expect([
      await isRated(600, 2900),
      await isRated(1500, 1950),
      await isRated(1500, 1800),
    ]).toEqual([false, false, true]);
  });
});

describe('a short match', () => {
  const short = { capacity: 6, teams: 2, minPlayers: 4, startAfterMs: 1000 };

  it.each([
    [4, true],
    [5, false],
    [6, true],
  ])('of %i players is rated: %s', async (count, rated) => {
    const { lobby, clock } = ranked(short);
    await inTurn(lobby.enqueue, many(count));
    await clock.advance(1000);
    expect((await matchOf(lobby, 'p0')).rated).toBe(rated);
  });

  it.each([
    [1, false],
    [2, true],
  ])('that %i more joined by backfill is rated: %s', async (count, rated) => {
    const world = cluster();
    const [{ clock }, lobby] = [world, world.open({ ...short, backfill: true })];
    await inTurn(lobby.enqueue, many(4));
    await clock.advance(1000);
    await inTurn(lobby.enqueue, many(count, 'late'));
    const { id } = await matchOf(lobby, 'late0');
    await lobby.finish(id, { ranks: [1, 2] });
    expect((await lobby.getMatch(id)).rated).toBe(rated);
  });
});

it('lets no spare account into a short ranked match, which that would void', async () => {
  const { lobby, clock, ratingsOf } = ranked({
    capacity: 6,
    teams: 2,
    minPlayers: 4,
    startAfterMs: 1000,
    backfill: true,
  });
  await inTurn(lobby.enqueue, many(4));
  await clock.advance(1000);
  await lobby.enqueue({ id: 'spare' });
  await lobby.finish((await matchOf(lobby, 'p0')).id, { ranks: [2, 1] });
  expect(await ratingsOf('p0', 'spare')).toEqual([1484, 1500]);
});

it('gives nothing for beating one’s own party in a free-for-all', async () => {
  const { lobby, ratingsOf } = ranked({ capacity: 4 });
  const { id } = await fill(lobby, ['main', 'feeder1', 'feeder2'], 'stranger');
  await lobby.finish(id, { ranks: { stranger: 1, main: 2, feeder1: 3, feeder2: 4 } });
  expect(await ratingsOf('main', 'feeder1', 'feeder2')).toEqual([1484, 1484, 1484]);
  expect((await ratingsOf('stranger'))[0]).toBeGreaterThan(1516);
});

it('flags wins over two alternating accounts, though most are forced and unrated', async () => {
  const { lobby, clock, board } = ranked({ strategy: skillWindow() }, cluster(), {});
  const flags = heard(lobby, 'ladder:boosting');
  let unrated = 0;
  for (let round = 0; round < 40; round++) {
    const feeder = `feeder${round % 2}`;
    await inTurn(lobby.enqueue, players('main', feeder));
    await clock.advance(125_000);
    const { id, rated } = await matchOf(lobby, 'main');
    unrated += Number(!rated);
    await lobby.finish(id, { ranks: { main: 1, [feeder]: 2 } });
  }
  expect(await board.get('main')).toMatchObject({
    matches: 40 - unrated,
    flags: expect.arrayContaining(['boosting']),
  });
  expect(unrated).toBeGreaterThan(20);
  expect(flags.map(({ playerIds }) => playerIds[0]).sort()).toEqual(['feeder0', 'feeder1']);
});

describe('a room that a player picks', () => {
  it('makes an unrated match, and only while they are in it', async () => {
    const { lobby } = ranked({ capacity: 3 });
    const { roomId } = await lobby.join({ id: 'a' });
    await lobby.join({ id: 'picker' }, { roomId });
    const first = await fill(lobby, 'b');
    expect(first.rated).toBe(false);
    await lobby.cancel(first.id, { requeue: true });
    expect((await matchOf(lobby, 'picker')).rated).toBe(true);
  });

  it.each([
    ['avoids them', { avoid: ['picker'] }, {}],
    ['is avoided by them', {}, { avoid: ['a'] }],
    ['has cross-play off', { platform: 'pad', crossPlay: false }, { platform: 'pc' }],
  ])('is full to them when somebody in it %s', async (_why, occupant, picker) => {
    const { lobby } = ranked({ capacity: 3 });
    const { roomId } = await lobby.join({ id: 'a', ...occupant });
    const error = await failure(lobby.join({ id: 'picker', ...picker }, { roomId }));
    expect(error.code).toBe('ROOM_FULL');
    expect(error.message).not.toMatch(/avoid/);
    expect(await lobby.locate('picker')).toBeUndefined();
  });

  it('keeps to avoid lists when it is private, and lets platforms mix', async () => {
    const { lobby } = ranked({ capacity: 3 });
    const { code } = await lobby.createRoom({ private: true });
    await lobby.join({ id: 'a', avoid: ['b'], platform: 'pad', crossPlay: false }, { code });
    expect(await codeOf(lobby.join({ id: 'b' }, { code }))).toBe('ROOM_FULL');
    expect(await codeOf(lobby.join({ id: 'c', platform: 'pc' }, { code }))).toBe('ok');
  });

  it('cannot be a ranked match under way, which that would void', async () => {
    const { lobby } = ranked({ capacity: 3, backfill: true });
    const { id, roomId } = await fill(lobby, 'a', 'b', 'c');
    await lobby.abandon('c');
    expect((await lobby.listRooms()).rooms).toEqual([]);
    expect(await codeOf(lobby.join({ id: 'friend' }, { roomId }))).toBe('ROOM_FULL');
    expect((await lobby.getMatch(id)).rated).toBe(true);
  });

  it('becomes unrated if it is under way in a mode that nothing ranks', async () => {
    const lobby = cluster().open({ capacity: 3, backfill: true });
    const { id, roomId } = await fill(lobby, 'a', 'b', 'c');
    await lobby.abandon('c');
    await lobby.join({ id: 'friend' }, { roomId });
    expect((await lobby.getMatch(id)).rated).toBe(false);
  });
});

describe('a party that played itself', () => {
  it('does not meet itself in a rated match, however often it requeues as two teams', async () => {
    const after = rematch();
    const { lobby, clock } = ranked({
      capacity: 4,
      teams: 2,
      strategy: skillWindow(),
      plugins: [after],
    });
    let match = await fill(lobby, [...'abcd']);
    for (let round = 0; round < 3; round++) {
      await clock.advance(20 * 60_000);
      await lobby.finish(match.id, { ranks: [1, 2] });
      for (const id of 'abcd') await after.choose(id, { type: 'requeue', withTeam: true });
      await clock.advance(2000);
      match = await matchOf(lobby, 'a');
      expect(match).toMatchObject({ state: 'running', rated: false });
      expect(match.parties).toHaveLength(2);
    }
  });

  it('costs strangers no rated match when two of its members meet among them', async () => {
    const { lobby } = ranked({ capacity: 4, teams: 2 });
    await lobby.finish((await fill(lobby, [...'abcd'])).id);
    expect((await fill(lobby, ['a', 'x'], ['b', 'y'])).rated).toBe(true);
  });

  it('is rated against strangers', async () => {
    const { lobby } = ranked({ capacity: 4, teams: 2 });
    await lobby.finish((await fill(lobby, [...'abcd'])).id);
    expect((await fill(lobby, ['a', 'c'], ['x', 'y'])).rated).toBe(true);
  });
});

describe('sides', () => {
  /** Where the earliest ticket ends up, over 1,000 matches. */
  async function seatsOfEarliest(options) {
    const lobby = cluster().open({ strategy: skillWindow(), random: seeded(), ...options });
    const counts = new Map();
    for (let round = 0; round < 1000; round++) {
      await inTurn(lobby.enqueue, many(options.capacity));
      await lobby.tick();
      const { id, teams, players: all } = await matchOf(lobby, 'p0');
      if (!options.teams) expect(teams.flat()).toEqual(all);
      const seat = idsOf(teams.flat()).indexOf('p0');
      counts.set(seat, (counts.get(seat) ?? 0) + 1);
      await lobby.finish(id);
    }
    return counts;
  }
  const seeded =
    (state = 1) =>
    () =>
      (state = (state * 48271) % 2147483647) / 2147483647;

  it.each([{ capacity: 2 }, { capacity: 4, teams: 2 }, { capacity: 4 }])(
    'are drawn evenly in %j',
    async (shape) => {
      const counts = await seatsOfEarliest(shape);
      expect(counts.size).toBe(shape.capacity);
      for (const count of counts.values()) expect(count).toBeGreaterThan(800 / shape.capacity);
    },
  );

  it('stay as the strategy gave them with drawSides off', async () => {
    expect((await seatsOfEarliest({ capacity: 2, drawSides: false })).size).toBe(1);
  });

  it('keep their sizes when those differ', async () => {
    const lobby = cluster().open({ capacity: 5, teams: [2, 1, 2], strategy: skillWindow() });
    for (let round = 0; round < 20; round++) {
      await inTurn(lobby.enqueue, many(5, `r${round}`));
      await lobby.tick();
      expect((await matchOf(lobby, `r${round}0`)).teams.map((team) => team.length)).toEqual([
        2, 1, 2,
      ]);
    }
  });
});

it('shows a client only its own party during a ready check, and everyone after it', async () => {
  const lobby = cluster().open({
    capacity: 4,
    teams: 2,
    stages: [readyCheck(), vote({ options: ['x', 'y'] })],
  });
  await fill(lobby, ['me', 'mate'], 'rival1', 'rival2');
  const seen = async () => publicView(await lobby.locate('me'), 'me');
  await lobby.act('rival1', { type: 'accept' });
  const hidden = await seen();
  expect(JSON.stringify(hidden)).not.toMatch(/rival/);
  expect(hidden).toMatchObject({
    stage: { view: { accepted: 1, total: 4 } },
    match: { players: players('me', 'mate'), teams: [] },
  });

  for (const id of ['me', 'mate', 'rival2']) await lobby.act(id, { type: 'accept' });
  expect((await seen()).match.teams.flat()).toHaveLength(4);
});

describe.each([
  [
    'admit',
    'TICKET_REFUSED',
    'PLUGIN_FAILED',
    (fail) => ({ plugins: [{ name: 'gate', admit: fail }] }),
  ],
  [
    'a stage',
    'INVALID_ACTION',
    'STAGE_FAILED',
    (fail) => ({ stages: [{ ...readyCheck(), act: fail }] }),
  ],
])('a throw from %s', (_where, code, reported, optionsWith) => {
  async function outcomeOf(thrown) {
    const world = cluster();
    const lobby = world.open({
      capacity: 1,
      ...optionsWith(() => {
        throw thrown;
      }),
    });
    const error = await failure(
      lobby.join({ id: 'a' }).then(() => lobby.act('a', { type: 'accept' })),
    );
    return { error, errors: world.errors };
  }

  it('is for the player when it is a Refusal', async () => {
    const { error, errors } = await outcomeOf(new Refusal('Opens at level 10.'));
    expect(error).toBeInstanceOf(Refusal);
    expect([error.message, error.kind, errors]).toEqual([
      `${code}: Opens at level 10.`,
      'refused',
      [],
    ]);
  });

  it('is internal, and reported, when it is anything else', async () => {
    const { error, errors } = await outcomeOf(new Error('postgres://user:secret@db'));
    expect(error).not.toBeInstanceOf(Refusal);
    expect([error.code, error.kind, errors]).toEqual([code, 'internal', [reported]]);
  });
});
