import fc from 'fast-check';
import { LobbyError } from 'lobby-sdk';
import { elo, factorGraph, glicko2, openSkill } from 'lobby-sdk/ratings';
import { describe, expect, it } from 'vitest';

const DAY = 86_400_000;
const check = (property, numRuns = 300) => fc.assert(property, { seed: 1, numRuns });
const at = (rating, deviation = 100) => ({ rating, deviation });
const sum = (values) => values.reduce((total, value) => total + value, 0);
const between = (min, max) => fc.double({ min, max, noNaN: true });

function matches(rating, deviation, extras = {}) {
  const player = fc.record({ rating, deviation, ...extras });
  const side = fc.record({
    seats: fc.array(fc.tuple(player, fc.oneof(fc.constant(1), between(0, 1))), {
      minLength: 1,
      maxLength: 5,
    }),
    rank: fc.integer({ min: 0, max: 4 }),
    advantage: fc.oneof(fc.constant(0), rating),
  });
  return fc.array(side, { minLength: 2, maxLength: 6 }).map((sides) => ({
    teams: sides.map(({ seats }) => seats.map(([each]) => each)),
    weights: sides.map(({ seats }) => seats.map(([, weight]) => weight)),
    ranks: sides.map(({ rank }) => rank),
    advantage: sides.map(({ advantage }) => advantage),
  }));
}
const anyAmount = fc.oneof(between(0, Number.MAX_VALUE), fc.nat(400), fc.nat());
const anyNumber = fc.oneof(
  between(-Number.MAX_VALUE, Number.MAX_VALUE),
  fc.nat(3000),
  fc.integer(),
);
const wildMatches = matches(anyNumber, anyAmount, {
  volatility: fc.option(anyAmount, { nil: undefined }),
});
const usualMatches = matches(
  fc.integer({ min: 1000, max: 2000 }),
  fc.integer({ min: 30, max: 350 }),
);

describe.each([elo, glicko2, openSkill, factorGraph].map((create) => [create.name, create]))(
  '%s',
  (_, create) => {
    const system = create();
    const duel = (a, b, ranks, conditions) =>
      system.rate([[a], [b]], { ranks, ...conditions }).flat();

    it('starts at 1500, or wherever it is told, 0 included', () => {
      expect(system.initial()).toMatchObject(at(1500, 350));
      expect(create({ rating: 0, deviation: 200 }).initial()).toMatchObject(at(0, 200));
    });

    it('treats a rating of 0 like any other', () => {
      const [fromZero] = duel(at(0), at(100), [1, 2]);
      const [fromHigher] = duel(at(1000), at(1100), [1, 2]);
      expect(fromZero.rating).toBeCloseTo(fromHigher.rating - 1000, 9);
    });

    it('gives finite ratings and shares that sum to 1 for any finite input', () => {
      check(
        fc.property(wildMatches, anyAmount, ({ teams, ranks, ...conditions }, elapsedMs) => {
          const rated = system.rate(teams, { ranks, ...conditions });
          expect(rated.map((team) => team.length)).toEqual(teams.map((team) => team.length));
          const results = [...rated.flat(), system.age(teams[0][0], elapsedMs)];
          const numbers = results.flatMap((rating) => Object.values(rating));
          expect(numbers.filter((value) => !Number.isFinite(value))).toEqual([]);
          expect(Math.min(...results.map(({ deviation }) => deviation))).toBeGreaterThanOrEqual(25);
          const shares = system.predict(teams, conditions);
          expect(Math.min(...shares)).toBeGreaterThanOrEqual(0);
          expect(sum(shares)).toBeCloseTo(1, 9);
        }),
        1500,
      );
    });

    it.each([1e3, 1e4, 1e6, 1e12])(
      'pays for an upset of %d points, and not for the expected win',
      (gap) => {
        for (const deviation of [1e-3, 100]) {
          const teams = [1500, 1500 + gap].map((rating) => Array(5).fill(at(rating, deviation)));
          const upset = system.rate(teams, { ranks: [1, 2] })[0][0].rating - 1500;
          const expected = 1500 - system.rate(teams, { ranks: [2, 1] })[0][0].rating;
          expect(upset).toBeGreaterThan(0.05);
          expect(expected).toBeGreaterThanOrEqual(0);
          expect(expected).toBeLessThan(upset / 50);
        }
      },
    );

    it('keeps two equals bounded through a million coin flips', () => {
      const flips = fc.sample(fc.noBias(fc.nat(2 ** 20 - 1)), { seed: 2, numRuns: 50_000 });
      let teams = [[system.initial()], [system.initial()]];
      let furthest = 0;
      for (const bits of flips) {
        for (let bit = 0; bit < 20; bit++) {
          teams = system.rate(teams, { ranks: [(bits >> bit) & 1, 0.5] });
          furthest = Math.max(furthest, Math.abs(teams[0][0].rating - 1500));
        }
      }
      expect(furthest).toBeLessThan(450);
      expect(teams[0][0].deviation).toBeLessThan(120);
    }, 60_000);

    it('never ends a better rank lower among equals, and rates tied equals alike', () => {
      const bigTie = [...Array(60).fill(0), ...Array.from({ length: 40 }, (_, place) => place + 1)];
      const examples = [[1, 2, 2, 4, 5, 5, 7, 8, 9, 9, 11, 12], bigTie].map((ranks) => [
        ranks,
        350,
      ]);
      const anyRanks = fc.array(fc.nat(12), { minLength: 2, maxLength: 40, size: 'max' });
      const property = fc.property(anyRanks, fc.nat(350), (ranks, deviation) => {
        const rated = system.rate(
          ranks.map(() => [at(1500, deviation)]),
          { ranks },
        );
        const finish = rated.map(([{ rating }], team) => ({ rating, rank: ranks[team] }));
        finish.sort((a, b) => a.rank - b.rank);
        for (const [place, behind] of finish.slice(1).entries()) {
          const lead = finish[place].rating - behind.rating;
          expect(finish[place].rank === behind.rank ? -Math.abs(lead) : lead).toBeGreaterThan(
            -1e-9,
          );
        }
      });
      fc.assert(property, { seed: 1, numRuns: 200, examples });
    });

    it('does not move equals who tie', () => {
      check(
        fc.property(
          fc.integer({ min: 2, max: 40 }),
          fc.integer({ min: 1, max: 5 }),
          fc.nat(3000),
          (count, size, rating) => {
            const teams = Array(count).fill(Array(size).fill(at(rating)));
            const rated = system.rate(teams, { ranks: Array(count).fill(1) }).flat();
            expect(new Set(rated.map((each) => each.rating + 0))).toEqual(new Set([rating]));
          },
        ),
        100,
      );
    });

    it('gives the same ratings in whichever order the teams are listed, and changes no input', () => {
      check(
        fc.property(usualMatches, (match) => {
          const { teams, ranks } = structuredClone(match);
          const forwards = system.rate(teams, { ranks }).flat();
          const backwards = system.rate(teams.toReversed(), { ranks: ranks.toReversed() });
          for (const [index, { rating }] of backwards.toReversed().flat().entries()) {
            expect(rating).toBeCloseTo(forwards[index].rating, 6);
          }
          expect(teams).toEqual(match.teams.map((team) => team.map((player) => ({ ...player }))));
        }),
        100,
      );
    });

    it('moves a player less for part of a match, and not at all for none', () => {
      const teams = Array(2).fill(Array(3).fill(at(1500)));
      const weights = Array(2).fill([1, 0.5, 0]);
      const [full, half, none] = system.rate(teams, { ranks: [1, 2], weights })[0];
      expect((half.rating - 1500) / (full.rating - 1500)).toBeCloseTo(0.5, 1);
      expect(none.rating).toBe(1500);
    });

    it('counts a side’s advantage as that many points for each of its players', () => {
      const advantage = [80, 0];
      const pair = (rating) => [at(rating), at(rating)];
      const [share] = system.predict([pair(1500), pair(1500)], { advantage });
      expect(share).toBeCloseTo(system.predict([pair(1580), pair(1500)])[0], 12);
      expect(share).toBeGreaterThan(0.55);
      const [home] = duel(at(1500), at(1500), [1, 2], { advantage });
      expect(home.rating + 80).toBeCloseTo(duel(at(1580), at(1500), [1, 2])[0].rating, 9);
    });

    it('expects the stronger to win a free-for-all, and equals to share it', () => {
      const [low, first, second, high] = system.predict(
        [1300, 1500, 1500, 1700].map((rating) => [at(rating)]),
      );
      expect(low).toBeLessThan(first);
      expect(first).toBe(second);
      expect(high).toBeGreaterThan(second);
    });

    it('expects less of an unsure rating under `caution`, and more of a lead under `sharpness`', () => {
      expect(create({ caution: 1 }).predict([[at(1500, 300)], [at(1500)]])[0]).toBeLessThan(0.4);
      const teams = [[at(1600)], [at(1500)]];
      expect(create({ sharpness: 2 }).predict(teams)).toEqual(
        system.predict([[at(1700)], [at(1500)]]).map((share) => expect.closeTo(share, 12)),
      );
    });

    it('grows the deviation with inactivity, up to the cap', () => {
      expect(system.age(at(1700), 0)).toEqual(at(1700));
      const drift = create === elo ? 10 : 35;
      expect(system.age(at(1700), 100 * DAY)).toEqual(at(1700, Math.sqrt(100 ** 2 + drift ** 2)));
      expect(system.age(at(1700), 1e6 * DAY)).toEqual(at(1700, 350));
    });

    const good = [[at(1500)], [at(1500)]];
    it.each([
      ['teams', undefined, { ranks: [1, 2] }],
      ['teams', [good[0]], { ranks: [1] }],
      ['teams[0]', good.flat(), { ranks: [1, 2] }],
      ['teams[1]', [good[0], []], { ranks: [1, 2] }],
      ['teams[1][0]', [good[0], [null]], { ranks: [1, 2] }],
      ['teams[1][0]', [good[0], [at(NaN)]], { ranks: [1, 2] }],
      ['teams[1][0]', [good[0], [at('1500')]], { ranks: [1, 2] }],
      ['teams[1][0]', [good[0], [at(1500, -1)]], { ranks: [1, 2] }],
      ['teams[1][0]', [good[0], [at(1500, Infinity)]], { ranks: [1, 2] }],
      ['options', good, undefined],
      ['options', good, { rank: [1, 2] }],
      ['ranks', good, { ranks: [1] }],
      ['ranks[1]', good, { ranks: [1, NaN] }],
      ['weights', good, { ranks: [1, 2], weights: [[1]] }],
      ['weights[0]', good, { ranks: [1, 2], weights: [1, 1] }],
      ['weights[1][0]', good, { ranks: [1, 2], weights: [[1], [2]] }],
      ['advantage[0]', good, { ranks: [1, 2], advantage: [Infinity, 0] }],
    ])('names %s when it is wrong', (field, teams, options) => {
      const rate = () => system.rate(teams, options);
      expect(rate).toThrow(LobbyError);
      expect(rate).toThrow(`INVALID_ARGUMENT: ${field} is not valid`);
    });

    it('refuses wrong options, predictions and times', () => {
      expect(() => create({ mu: 25 })).toThrow(/INVALID_OPTION.*mu/);
      expect(() => create({ deviation: 0 })).toThrow(/INVALID_OPTION.*deviation/);
      expect(() => create({ minDeviation: 400 })).toThrow(/INVALID_OPTION.*minDeviation/);
      expect(() => system.predict([[at(NaN)], good[0]])).toThrow(LobbyError);
      expect(() => system.age(at(1500), -1)).toThrow(/elapsedMs/);
      expect(() => system.age({}, 1)).toThrow(LobbyError);
    });
  },
);
