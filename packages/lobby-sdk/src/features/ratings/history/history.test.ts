import fc from 'fast-check';
import { elo, evaluate, factorGraph, fit, glicko2, openSkill } from 'lobby-sdk/ratings';
import { describe, expect, it } from 'vitest';

const duel = (a, b, ranks, more) => ({ teams: [[a], [b]], ranks, ...more });

// Twenty players, 30 Elo points apart, whose first side is worth 120 points.
function league(count, seed) {
  const draw = fc.noBias(fc.tuple(fc.nat(19), fc.integer({ min: 1, max: 19 }), fc.nat(9999)));
  return fc.sample(draw, { seed, numRuns: count }).map(([home, step, luck], day) => {
    const away = (home + step) % 20;
    const chance = 1 / (1 + 10 ** ((30 * (away - home) - 120) / 400));
    const ranks = luck / 10_000 < chance ? [1, 2] : [2, 1];
    return duel(`p${home}`, `p${away}`, ranks, { home: 0, at: day * 3_600_000 });
  });
}

describe('evaluate', () => {
  it('scores each match before learning from it, and a draw as half', () => {
    const history = [duel('__proto__', '', [1, 2]), duel('__proto__', '', [1, 1])];
    const chance = 1 / (1 + 10 ** (-32 / 400));
    const drawLoss = -(Math.log(chance) + Math.log(1 - chance)) / 2;
    expect(evaluate(elo({ k: 32 }), history)).toMatchObject({
      matches: 2,
      logLoss: expect.closeTo((Math.LN2 + drawLoss) / 2, 12),
      accuracy: 0.5,
    });
    expect(evaluate(elo({ k: 32 }), history, { warmUp: 1 })).toEqual({
      matches: 1,
      logLoss: expect.closeTo(drawLoss, 12),
      accuracy: 0.5,
      calibration: [1 - chance, chance].map((p) => ({
        predicted: expect.closeTo(p, 12),
        observed: 0.5,
        count: 1,
      })),
      calibrationError: expect.closeTo(chance - 0.5, 12),
    });
  });

  it('scores a race by its pairs, or by its winner', () => {
    const race = [{ teams: [['a'], ['b'], ['c'], ['d']], ranks: [1, 2, 3, 4] }];
    expect(evaluate(elo(), race).logLoss).toBeCloseTo(Math.log(2), 12);
    expect(evaluate(elo(), race, { scoring: 'winner' }).logLoss).toBeCloseTo(Math.log(4), 12);
  });

  it('is less sure of players who have been away', () => {
    const rematchAt = (at) => [duel('a', 'b', [1, 2], { at: 0 }), duel('a', 'b', [1, 2], { at })];
    const loss = (at) => evaluate(glicko2(), rematchAt(at), { warmUp: 1 }).logLoss;
    expect(loss(1e12)).toBeGreaterThan(loss(0));
  });

  it.each([
    [[], /none to score/],
    [[duel('a', 'b', [1])], /history\[0\].*one rank for each team/],
    [[duel('a', 'a', [1, 2])], /appears twice/],
    [[duel('a', 'b', [1, 2], { home: 2 })], /index of a team/],
    [
      [duel('a', 'b', [1, 2], { at: 2 }), duel('a', 'b', [1, 2], { at: 1 })],
      /history\[1\].at.*oldest first/,
    ],
  ])('refuses a history that makes no sense (%#)', (history, message) => {
    expect(() => evaluate(elo(), history)).toThrow(message);
  });
});

describe('fit', () => {
  const earlier = league(1200, 1);
  const later = league(1200, 2);

  it.each([elo, glicko2, openSkill, factorGraph])(
    'finds the side advantage, and predicts unseen matches better (%#)',
    (create) => {
      const { system, options, advantage, before, after } = fit(create, earlier, {
        maxReplays: 80,
      });
      expect(after.logLoss).toBeLessThan(before.logLoss);
      expect(advantage).toBeGreaterThan(0);
      const unseen = evaluate(create(JSON.parse(JSON.stringify(options))), later, { advantage });
      expect(unseen).toEqual(evaluate(system, later, { advantage }));
      expect(unseen.calibrationError).toBeLessThan(0.05);
      expect(unseen.logLoss).toBeLessThan(evaluate(create(), later).logLoss - 0.02);
    },
    30_000,
  );

  it('keeps fixed options, and stops at `maxReplays`', () => {
    let made = 0;
    const create = (options) => (made++, elo(options));
    const { options } = fit(create, earlier, { fixed: { k: 10 }, maxReplays: 5 });
    expect(options.k).toBe(10);
    expect(made).toBe(1 + 5);
  });

  it('asks for the function that makes a system', () => {
    expect(() => fit(elo(), earlier)).toThrow(/such as glicko2/);
  });
});
