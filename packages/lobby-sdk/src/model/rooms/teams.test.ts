import fc from 'fast-check';
import { partyRules, priorityFirst, roundRobin, skillWindow } from 'lobby-sdk';
import { checkStrategy } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';
import { failure, inTurn, many, matchOf, memoryWorld } from '../../../../../test/world.js';

const LATE = { capacity: 10, teams: 2, minPlayers: 2, startAfterMs: 1000 };
const parties = (...sizes) => sizes.map((size, at) => many(size, `p${at}.`));
const rated = (...ratings) => ratings.map((rating, at) => ({ id: `p${at}`, rating }));
const sizesOf = (match) => match.teams.map((team) => team.length);
const meansOf = (match) =>
  match.teams.map((team) => team.reduce((sum, { rating }) => sum + rating, 0) / team.length);

/** Queues the parties in turn, and lets the time to start short pass. */
async function afterWaiting(options, who) {
  const world = memoryWorld();
  const lobby = world.open(options);
  await inTurn(lobby.enqueue, who);
  await world.clock.advance(2000);
  await lobby.tick();
  return { ...world, lobby, match: await matchOf(lobby, who.flat()[0].id) };
}

describe('a room that starts short', () => {
  it('waits until its teams can be even, and says so', async () => {
    const { lobby, clock, match } = await afterWaiting(LATE, parties(5, 1));
    expect(match).toBeUndefined();
    const why = await lobby.explain('p1.0');
    expect(why.message).toMatch(/6 of 10 players; they do not yet make even teams/);
    expect(why.estimatedWaitMs).toBeUndefined();

    await lobby.enqueue(many(3, 'late'));
    await clock.advance(1);
    expect(sizesOf(await matchOf(lobby, 'p0.0')).sort()).toEqual([4, 5]);
  });

  it.each([
    [
      [5, 5],
      [2, 2, 2, 3],
      [4, 5],
    ],
    [
      [7, 7],
      [3, 3, 2, 2, 2],
      [6, 6],
    ],
    [
      [4, 4, 4],
      [2, 1, 1],
      [1, 1, 2],
    ],
    [
      [4, 4, 4],
      [3, 1, 1, 1],
      [0, 3, 3],
    ],
    [
      [1, 4],
      [3, 1],
      [1, 3],
    ],
  ])('splits teams of %j with parties of %j into %j', async (teams, sizes, expected) => {
    const capacity = teams.reduce((sum, size) => sum + size);
    const { match } = await afterWaiting({ ...LATE, capacity, teams }, parties(...sizes));
    expect(sizesOf(match).sort()).toEqual(expected);
  });

  it('starts exactly when an even split exists, on as many teams as can be', async () => {
    const isFair = (counts, teams) =>
      counts.every(
        (a, i) =>
          a <= teams[i] && counts.every((b, j) => !b || teams[i] !== teams[j] || a <= b + 1),
      );
    const splitsOf = ([size, ...rest], counts) =>
      size
        ? counts.flatMap((count, at) => splitsOf(rest, counts.with(at, count + size)))
        : [counts];
    const used = (counts) => counts.filter(Boolean).length;

    const shapes = fc.constantFrom([6, 6], [4, 4, 4], [2, 5, 5], [4, 4, 2, 2]);
    const sizes = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 2, maxLength: 5 });
    const property = fc.asyncProperty(shapes, sizes, async (teams, all) => {
      const splits = splitsOf(all, Array(teams.length).fill(0));
      fc.pre(splits.some((counts) => counts.every((count, at) => count <= teams[at])));
      const who = parties(...all);
      for (const [at, player] of who.flat().entries()) player.rating = 1000 + ((at * 379) % 900);
      const { lobby, match } = await afterWaiting({ ...LATE, capacity: 12, teams }, who);
      await lobby.close();

      const most = Math.max(1, ...splits.filter((counts) => isFair(counts, teams)).map(used));
      expect(match ? used(sizesOf(match)) : 1).toBe(most);
      if (!match) return;
      expect(isFair(sizesOf(match), teams)).toBe(true);
      for (const party of who) expect(match.teams).toContainEqual(expect.arrayContaining(party));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('may be uneven where players drop in, or a host starts it', async () => {
    const { match } = await afterWaiting({ ...LATE, dropIn: true }, parties(5, 1));
    expect(sizesOf(match).sort()).toEqual([1, 5]);

    const lobby = memoryWorld().open(LATE);
    const { id: roomId } = await lobby.createRoom();
    await inTurn((party) => lobby.join(party, { roomId }), parties(5, 1));
    await lobby.startRoom(roomId);
    expect(sizesOf(await matchOf(lobby, 'p0.0')).sort()).toEqual([1, 5]);
  });
});

describe('a short proposal', () => {
  const proposing = (propose) => ({
    name: 'custom',
    *search({ tickets, now }) {
      if (tickets.length > 1 && now - tickets[0].enqueuedAt >= 1000) yield propose(tickets);
    },
  });

  it('is evened by the lobby when it gives only tickets', async () => {
    const strategy = proposing((tickets) => ({ tickets }));
    const { match } = await afterWaiting(
      { ...LATE, capacity: 14, strategy },
      parties(3, 3, 2, 2, 2),
    );
    expect(sizesOf(match)).toEqual([6, 6]);
  });

  it.each([
    ['tickets that cannot be evened', (tickets) => ({ tickets }), [5, 1]],
    ['uneven teams', ([first, ...rest]) => ({ teams: [[first], rest] }), [1, 1, 1, 1]],
  ])('is rejected when it gives %s', async (_, propose, sizes) => {
    const options = { ...LATE, strategy: proposing(propose) };
    const { match, errors } = await afterWaiting(options, parties(...sizes));
    expect(match).toBeUndefined();
    expect(errors[0].cause.message).toMatch(/may differ by one player at most/);
  });

  it('fails the conformance suite when its teams are uneven', () => {
    const lopsided = proposing((tickets) => {
      const [first, ...rest] = tickets.filter(({ players, regions }) => !players[1] && !regions);
      return rest.length > 2 ? { teams: [[first], rest.slice(0, 3)] } : undefined;
    });
    const modes = [{ ...LATE, name: 'late', teams: [5, 5], startAfterMs: 0 }];
    expect(() => checkStrategy(lopsided, { modes })).toThrow(/one player at most/);
  });
});

describe('what a party is told', () => {
  it.each([
    [5, 10, /may start with 9 on even teams/],
    [1, 10, /may start with 2 on even teams/],
  ])(
    'gives a party of %i in %i the fewest that it can start with',
    async (size, capacity, text) => {
      const { lobby } = await afterWaiting(
        { ...LATE, capacity, strategy: skillWindow() },
        parties(size),
      );
      expect((await lobby.explain('p0.0')).message).toMatch(text);
    },
  );

  it('is the same whatever its other member’s rating', async () => {
    const toldWith = async (rating) => {
      const lobby = memoryWorld().open({ ...LATE, strategy: partyRules({ maxGap: 500 }) });
      const refusal = await failure(lobby.enqueue(rated(1500, rating + 1000)));
      await lobby.enqueue(rated(1500, rating));
      return [refusal.message, refusal.details, await lobby.explain('p0')];
    };
    expect(await toldWith(1623)).toEqual(await toldWith(1377));
  });
});

describe.each([priorityFirst(), roundRobin()])('a room filled by $name', (strategy) => {
  const matchWith = async (capacity, who, teams = 2) =>
    (await afterWaiting({ capacity, teams, strategy }, who)).match;

  it('is split by rating', async () => {
    expect(meansOf(await matchWith(4, rated(2000, 1000, 2000, 1000)))).toEqual([1500, 1500]);
  });

  it('keeps a party whole', async () => {
    const [a, b, ...solos] = rated(2000, 2000, 1900, 1800, 1700, 1000);
    const match = await matchWith(6, [[a, b], ...solos]);
    expect(match.teams).toContainEqual([a, b, solos[3]]);
  });

  it('splits a party that plays itself by rating', async () => {
    expect(meansOf(await matchWith(4, [rated(2000, 2000, 1000, 1000)]))).toEqual([1500, 1500]);
  });

  it('deals players in turn when nobody has a rating', async () => {
    const [a, b, c, d] = many(4);
    const { teams } = await matchWith(4, [a, b, c, d]);
    expect(teams).toContainEqual([a, c]);
    expect(teams).toContainEqual([b, d]);
  });

  it.each([2, 10])('is split by rating with 1,000 players on %i teams', async (teams) => {
    const ratings = Array.from({ length: 1000 }, (_, at) => 1000 + (at % 2) * 1000 + (at % 97));
    const match = await matchWith(1000, rated(...ratings), teams);
    expect(sizesOf(match)).toEqual(Array(teams).fill(1000 / teams));
    expect(Math.max(...meansOf(match)) - Math.min(...meansOf(match))).toBeLessThan(5);
  });
});
