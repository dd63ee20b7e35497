import type { RatingSystem } from '@lobby-sdk/core';
import { parseOptions } from '@lobby-sdk/core/internal';
import { softmax } from './logistic.js';
import { PerformanceScale, performanceSchema, type PerformanceOptions } from './performance.js';
import {
  endOfTie,
  inFinishingOrder,
  rankedSidesOf,
  ratePlayers,
  sidesOf,
  type Side,
} from './side.js';

// The paper's κ.
const LEAST_VARIANCE_KEPT = 1e-4;
// Keeps the squared inverse of the weakest team's strength finite.
const LEAST_LOGITS = -300;
const ROUNDING = 1e-12;

/**
 * Weng and Lin's Bayesian approximation with the Plackett-Luce model, known as OpenSkill. A team
 * performs at the sum of its ratings.
 */
export function openSkill(options: PerformanceOptions = {}): RatingSystem {
  const settings = parseOptions(performanceSchema, options, 'openSkill options');
  const scale = new PerformanceScale(settings, LEAST_VARIANCE_KEPT);

  // The paper's c.
  function spreadOf(sides: readonly Side[]): number {
    let variance = sides.length * scale.beta * scale.beta;
    for (const side of sides) variance += scale.skillVariance(side);
    return Math.sqrt(variance);
  }

  return {
    tunable: scale.tunable,
    initial: scale.initial,
    age: scale.age,
    rate(teams, result) {
      const sides = rankedSidesOf(teams, scale.caution, result);
      const spread = spreadOf(sides);
      weighFinish(inFinishingOrder(sides), spread);
      for (const side of sides) {
        const gamma = Math.sqrt(scale.skillVariance(side)) / spread;
        side.surprise /= spread;
        side.information *= gamma / (spread * spread);
      }
      return ratePlayers(sides, scale.ratePlayer);
    },
    predict(teams, conditions) {
      const sides = sidesOf(teams, scale.caution, conditions);
      const slope = scale.sharpness / spreadOf(sides);
      return softmax(sides.map((side) => slope * side.total));
    },
  };
}

/**
 * Each place is won from among the teams that are left. Running sums over the places make this
 * linear. A tie counts as the mean over the orders that it could have had: the paper's own rule can
 * rate a tie for second below fourth place, and agrees with this one for two teams.
 */
function weighFinish(order: readonly Side[], spread: number): void {
  let top = -Infinity;
  for (const side of order) top = Math.max(top, side.total);
  const strengths = order.map((side) =>
    Math.exp(Math.max((side.total - top) / spread, LEAST_LOGITS)),
  );
  const behind = strengths.slice();
  for (let place = order.length - 1, sum = 0; place >= 0; sum += strengths[place--]!) {
    behind[place] = sum;
  }

  let inverses = 0;
  let squaredInverses = 0;
  for (let start = 0, end: number; start < order.length; start = end) {
    end = endOfTie(order, start);
    const count = end - start;
    const rest = behind[end - 1]!;
    let tied = 0;
    for (let place = start; place < end; place++) tied += strengths[place]!;

    for (let place = start; place < end; place++) {
      const own = strengths[place]!;
      const rival = count > 1 ? (tied - own) / (count - 1) : 0;
      let chances = own * inverses;
      let squaredChances = own * own * squaredInverses;
      for (let left = count; left > 0; left--) {
        const chance = own / (rest + own + (left - 1) * rival);
        chances += (left / count) * chance;
        squaredChances += (left / count) * chance * chance;
      }
      const side = order[place]!;
      side.surprise = Math.abs(1 - chances) < ROUNDING ? 0 : 1 - chances;
      side.information = Math.max(0, chances - squaredChances);
    }
    for (let left = count; left > 0; left--) {
      const inverse = 1 / (rest + (tied * left) / count);
      inverses += inverse;
      squaredInverses += inverse * inverse;
    }
  }
}
