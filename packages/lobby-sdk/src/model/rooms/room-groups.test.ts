import fc from 'fast-check';
import { skillWindow } from 'lobby-sdk';
import { expect, it } from 'vitest';
import { idsOf, inTurn, many, memoryWorld } from '../../../../../test/world.js';

const REGIONS = [...'abcdefghijklmnopqrstuvwx'];
const arrival = fc.record(
  {
    size: fc.constantFrom(1, 1, 1, 2),
    regions: fc.shuffledSubarray(REGIONS, { minLength: 1, maxLength: 2 }),
    platform: fc.constantFrom('pc', 'pad', 'phone'),
    crossPlay: fc.boolean(),
    leaver: fc.nat(150),
  },
  { requiredKeys: ['size'] },
);

const mayMeet = (a, b) =>
  a.platform === b.platform || (a.crossPlay !== false && b.crossPlay !== false);
const shareARegion = (all) =>
  REGIONS.some((name) => all.every(({ regions }) => regions?.includes(name) ?? true));

it('seats each ticket in the first room that suits it, however many suit only others', async () => {
  const property = fc.asyncProperty(
    fc.array(arrival, { minLength: 150, maxLength: 150 }),
    async (arrivals) => {
      const lobby = memoryWorld().open({ capacity: 5 });
      let rooms = [];
      for (const [at, { size, regions, leaver, ...traits }] of arrivals.entries()) {
        const ticket = { ids: many(size, `t${at}.`).map(({ id }) => id), regions, ...traits };
        await lobby.enqueue(
          ticket.ids.map((id) => ({ id, ...traits })),
          { regions },
        );
        const suits = (room) =>
          room.flatMap(({ ids }) => ids).length + size <= 5 &&
          room.every((other) => mayMeet(other, ticket)) &&
          shareARegion([...room, ticket]);
        const room = rooms.find(suits);
        if (room) room.push(ticket);
        else rooms.push([ticket]);

        const id = `t${leaver}.0`;
        if (!(await lobby.leave(id).catch(() => false))) continue;
        rooms = rooms
          .map((each) => each.filter(({ ids }) => !ids.includes(id)))
          .filter((each) => each.length > 0);
      }
      expect((await lobby.status()).rooms.map(idsOf)).toEqual(
        rooms.map((room) => room.flatMap(({ ids }) => ids)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

it('offers a free seat to a ticket behind hundreds that cannot take it', async () => {
  const { open, clock } = memoryWorld();
  const lobby = open({ capacity: 2, maxRooms: 1, backfill: true });
  await inTurn((player) => lobby.enqueue(player, { regions: ['eu'] }), many(2));
  await inTurn((player) => lobby.enqueue(player, { regions: ['us'] }), many(450, 'far'));
  await lobby.enqueue({ id: 'last' }, { regions: ['eu'] });
  await lobby.abandon('p0');
  await clock.advance(10);
  expect((await lobby.locate('last')).state).toBe('in-match');
});

it('searches each mode twice at most for a ticket that lists them all, in its order', async () => {
  let searches = 0;
  const inner = skillWindow();
  const strategy = { ...inner, search: (view) => (searches++, inner.search(view)) };
  const names = many(100, 'm').map(({ id }) => id);
  const modes = Object.fromEntries(names.map((name) => [name, {}]));
  const lobby = memoryWorld().open({ capacity: 2, strategy, modes });
  for (const [at, mode] of names.entries())
    await lobby.enqueue({ id: mode, rating: at === 20 || at === 60 ? 1500 : 100 }, { mode });
  await lobby.enqueue({ id: 'any' }, { mode: names.toReversed() });
  await lobby.tick();
  expect((await lobby.locate('any')).match.mode).toBe('m60');
  expect(searches).toBeLessThanOrEqual(2 * names.length);
});

it('stores a player’s fields once, however many modes rate them differently', async () => {
  const { open, connect, name } = memoryWorld();
  const names = many(100, 'm').map(({ id }) => id);
  const byMode = names.map((_name, at) => [
    at === 1 ? { rating: 7, deviation: 9 } : { rating: at },
  ]);
  const modes = Object.fromEntries(names.map((each) => [each, {}]));
  const lobby = open({
    capacity: 2,
    strategy: skillWindow(),
    modes,
    plugins: [{ name: 'rates', admit: ({ modes }) => (modes.length > 1 ? { byMode } : undefined) }],
  });
  const data = 'x'.repeat(10_000);
  await lobby.enqueue({ id: 'a', data }, { mode: names });
  const { records } = await connect().read(`lobby/${name}`, { kind: 'records' });
  expect(JSON.stringify(records).length).toBeLessThan(20_000);

  const seatedIn = async (mode, rating) => {
    await lobby.enqueue({ id: mode, rating }, { mode });
    await lobby.tick();
    return (await lobby.locate('a')).match;
  };
  const first = await seatedIn('m1', 7);
  expect(first.players).toContainEqual({ id: 'a', data, rating: 7, deviation: 9 });
  await lobby.abandon('m1');
  await lobby.cancel(first.id, { requeue: true });
  expect((await seatedIn('m50', 50)).players).toContainEqual({ id: 'a', data, rating: 50 });
});
