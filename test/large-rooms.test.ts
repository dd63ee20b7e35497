// What a change to a large room sends to the store, and that every process still sees the same room.
import fc from 'fast-check';
import { memoryStore } from 'lobby-sdk';
import { expect, it } from 'vitest';
import { inTurn, makeWorld, many, matchOf, onEachStore } from './world.js';

const withData = (players, length) =>
  players.map((player) => ({ ...player, data: { notes: 'x'.repeat(length) } }));

/** A store that serialises, as Redis does, and lists the size of each commit. */
function measuredWorld() {
  const [inner, sizes] = [memoryStore(), []];
  const commit = (name, given) => {
    const text = JSON.stringify(given);
    sizes.push(text.length);
    return inner.commit(name, JSON.parse(text));
  };
  const world = makeWorld(() => ({ ...inner, keepsObjects: false, commit }));
  const records = async () =>
    (await inner.read(`lobby/${world.name}`, { kind: 'records' })).records;
  return { ...world, inner, sizes, records };
}

it('stores one player’s worth for a join or a leave, however many are in the room', async () => {
  const { open, sizes } = measuredWorld();
  const lobby = open({ capacity: 200, teams: 2, dropIn: true });
  const players = withData(many(200), 1000);
  await inTurn(lobby.join, players);
  expect(Math.max(...sizes)).toBeLessThan(4000);

  // Now and then the room is written whole, so that its patches do not pile up.
  sizes.length = 0;
  for (let round = 0; round < 400; round++) {
    const player = players[(round * 37) % 200];
    await lobby.leave(player.id);
    await lobby.join(player);
  }
  expect(sizes.reduce((sum, size) => sum + size) / sizes.length).toBeLessThan(4000);
});

it('keeps few patches for a room that never ends, and none once it has', async () => {
  const { open, records } = measuredWorld();
  const lobby = open({ capacity: 20, dropIn: true });
  const patches = async () => (await records()).filter(({ table }) => table === '$patches').length;
  await inTurn(lobby.join, many(12));
  expect(await patches()).toBeGreaterThan(0);
  for (const player of many(50, 'guest')) {
    await lobby.join(player);
    await lobby.leave(player.id);
    expect(await patches()).toBeLessThanOrEqual(16);
  }
  await lobby.finish((await matchOf(lobby, 'p0')).id);
  expect(await patches()).toBe(0);
});

it('stays whole when one process stores patches and another keeps objects', async () => {
  const { open, inner } = measuredWorld();
  const options = { capacity: 20 };
  await inTurn(open(options).join, many(12));
  await open({ ...options, store: inner }).leave('p3');
  const [room] = (await open(options).status()).rooms;
  expect(room.players).toEqual(many(12).toSpliced(3, 1));
});

onEachStore('a large room', (world) => {
  it('is the same on the processes that change it and on one that loads it later', async () => {
    const step = fc.record({
      call: fc.constantFrom('enqueue', 'enqueue', 'abandon'),
      at: fc.nat(23),
      process: fc.nat(1),
    });
    const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), {
      minLength: 20,
      maxLength: 40,
    });
    const modes = fc.constantFrom({ dropIn: true }, { backfill: true }, {});
    const property = fc.asyncProperty(modes, rounds, async (mode, steps) => {
      const { open } = world();
      const options = { capacity: 10, teams: 2, ...mode };
      const lobbies = [open(options), open(options)];
      const players = withData(many(24), 5);
      for (const together of steps) {
        await Promise.all(
          together.map(({ call, at, process }) =>
            lobbies[process][call](call === 'enqueue' ? players[at] : players[at].id),
          ),
        );
      }
      const all = [...lobbies, open(options)];
      const seenBy = (lobby) => Promise.all(players.map(({ id }) => lobby.locate(id)));
      const [first, ...others] = await Promise.all(all.map(seenBy));
      expect(others).toEqual([first, first]);
      await Promise.all(all.map((lobby) => lobby.close()));
    });
    await fc.assert(property, { seed: 2, numRuns: 15 });
  });
});
