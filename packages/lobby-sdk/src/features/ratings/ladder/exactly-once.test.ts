import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, memoryStore } from 'lobby-sdk';
import { elo, ladder } from 'lobby-sdk/ratings';
import { faultyStore, manualClock } from 'lobby-sdk/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startRedis } from '../../../../../../test/redis-server.js';

const system = elo({ k: 32 });

async function startDuel(lobby, ...ids) {
  for (const id of ids) await lobby.enqueue({ id });
  return (await lobby.locate(ids[0])).match;
}

let redis;
beforeAll(async () => void (redis = await startRedis()));
afterAll(() => redis.stop());

describe.each(['memory', 'Redis'])('on the %s store', (kind) => {
  let tests = 0;
  // Each call of `processOf` stands for one more process on the same data.
  function cluster() {
    const name = `ranked${tests++}`;
    const shared = memoryStore();
    return function processOf({ wrap = (plugin) => plugin, ...options } = {}) {
      const store = kind === 'Redis' ? redisStore({ url: redis.url }) : shared;
      const ranked = ladder({ name, system, smurfs: false, maxIdle: 4 });
      const lobby = createLobby({ name, store, capacity: 2, plugins: [wrap(ranked)], ...options });
      onTestFinished(async () => {
        await lobby.close();
        if (store !== shared) await store.close();
      });
      return { name, ranked, lobby };
    };
  }

  it('matches a player who queues again at once on their new rating, on any process', async () => {
    const processOf = cluster();
    const processes = [processOf(), processOf(), processOf({ background: false })];
    let expected = [[system.initial()], [system.initial()]];
    for (let round = 0; round < 30; round++) {
      const match = await startDuel(processes[round % 3].lobby, 'ada', 'bob');
      expect(match.teams).toMatchObject(expected);
      const ranks = round % 4 ? [1, 2] : [2, 1];
      await Promise.all(processes.map(({ lobby }) => lobby.finish(match.id, { ranks })));
      expected = system.rate(expected, { ranks });
    }
  });

  it('shows a result as soon as `finish` resolves, and lets a later import replace it', async () => {
    const { ranked, lobby } = cluster()({ background: false });
    const [[won]] = system.rate([[system.initial()], [system.initial()]], { ranks: [1, 2] });
    const play = async (winner) => {
      const { id } = await startDuel(lobby, winner, `${winner}’s opponent`);
      await lobby.finish(id, { ranks: [1, 2] });
      return id;
    };
    await play('ada');
    expect(await ranked.get('ada')).toMatchObject({ ...won, matches: 1 });
    expect(await ranked.changeOf('bob', await play('bob'))).toMatchObject({ after: won });
    await play('cy');
    await ranked.importRatings([{ playerId: 'cy', rating: 1000 }]);
    expect(await ranked.get('cy')).toMatchObject({ rating: 1000, matches: 1 });
  });

  it('counts a result once, and flags it once, however often and late it is delivered', async () => {
    const deliveries = [];
    const wrap = (plugin) => ({
      ...plugin,
      async onOutcome(outcome, context) {
        const deliver = () => plugin.onOutcome(outcome, context);
        deliveries.push(deliver);
        await Promise.all([deliver(), deliver()]);
      },
    });
    const { name, ranked, lobby } = cluster()({ wrap });
    const heard = [];
    for (const event of ['rated', 'boosting'])
      lobby.on(`${name}:${event}`, () => heard.push(event));
    for (let round = 0; round < 12; round++) {
      await lobby.finish((await startDuel(lobby, 'ada', 'bob')).id, { ranks: [1, 2] });
    }
    await vi.waitFor(() => expect(heard).toHaveLength(13), 20_000);
    const before = await ranked.exportPlayer('ada');
    for (const deliver of deliveries) await deliver();
    expect(await ranked.exportPlayer('ada')).toEqual(before);
    expect(before.ratings[0].matches).toBe(12);
    expect(heard.toSorted()).toEqual(['boosting', ...Array(12).fill('rated')]);
  });

  it('keeps profiles that it has dropped from memory', async () => {
    const { ranked } = cluster()();
    const ratings = Array.from({ length: 200 }, (_, rating) => ({
      playerId: `p${rating}`,
      rating,
    }));
    await ranked.importRatings(ratings);
    for (const { playerId, rating } of ratings)
      expect((await ranked.get(playerId)).rating).toBe(rating);
  });
});

it.each([1, 2, 3, 4])(
  'counts each result once through lost replies, stalls and crashes (seed %d)',
  async (seed) => {
    const clock = manualClock();
    const data = memoryStore();
    const store = faultyStore(data, { seed, clock });
    const open = (view, time) => {
      const ranked = ladder({ system, smurfs: false, historySize: 100 });
      const lobby = createLobby({
        name: 'ranked',
        capacity: 2,
        store: view,
        clock: time,
        storeTiming: { clock: time },
        plugins: [ranked],
      });
      lobby.on('error', () => {});
      return { view, ranked, lobby };
    };
    const faulty = (view = store.view()) => open(view, view.clock);
    // The game's own process is sound and runs no jobs, so every result lands on a faulty one.
    const ranked = ladder({ system, smurfs: false, historySize: 100 });
    const game = createLobby({
      name: 'ranked',
      capacity: 2,
      store: data,
      clock,
      background: false,
      plugins: [ranked],
    });
    const workers = [faulty(), faulty()];

    const expected = new Map();
    for (let round = 0; round < 40; round++) {
      // A regular, whose admission races the workers, against a guest who never comes back.
      const match = await startDuel(game, `regular ${round % 3}`, `guest ${round}`);
      const ranks = round % 5 ? [1, 2] : [2, 1];
      const before = match.players.map(
        ({ id }) => expected.get(id) ?? { ...system.initial(), matches: 0 },
      );
      expect(match.players.map(({ rating }) => rating)).toEqual(before.map(({ rating }) => rating));
      system
        .rate(
          before.map((rating) => [rating]),
          { ranks },
        )
        .forEach(([after], seat) => {
          expected.set(match.players[seat].id, { ...after, matches: before[seat].matches + 1 });
        });
      await game.finish(match.id, { ranks });
      await clock.advance((round * 37) % 300);
      if (round % 7 === 3) workers[0].view.pause(45_000);
      if (round % 9 === 4) workers.splice(1, 1, faulty())[0].view.crash();
      if (round % 4 === 0) await clock.advance(20_000);
    }
    store.stop();
    await clock.advance(300_000);

    // Without a lobby the ladder applies nothing itself, so this reads what the workers did.
    await game.close();
    for (const [id, standing] of expected) expect(await ranked.get(id)).toMatchObject(standing);
    expect(store.counts.lostReplies).toBeGreaterThan(0);
    await ranked.close();
  },
);

it('rates a match once when all its players ask for their rating at once', async () => {
  const rate = vi.fn(system.rate);
  const ranked = ladder({ system: { ...system, rate } });
  const lobby = createLobby({ capacity: 50, background: false, plugins: [ranked] });
  const ids = Array.from({ length: 50 }, (_, seat) => `p${seat}`);
  await lobby.finish((await startDuel(lobby, ...ids)).id, { ranks: [...ids.keys()] });
  const standings = await Promise.all(ids.map((id) => ranked.get(id)));
  expect(standings).toMatchObject(Array(50).fill({ matches: 1 }));
  expect(rate).toHaveBeenCalledOnce();
  await lobby.close();
});
