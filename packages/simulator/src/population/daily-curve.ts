import { LobbyError } from '@lobby-sdk/core';
import { bisectRight, cumsum, range } from 'd3-array';
import { HOUR_MS } from './arrival.js';
import type { Dice } from './dice.js';

/** Times from a midnight, in order: a Poisson process on the curve, given how many arrive in all. */
export function arrivalTimes(
  count: number,
  durationMs: number,
  curve: readonly number[],
  dice: Dice,
): Float64Array {
  const hours = durationMs / HOUR_MS;
  const totals = cumsum(range(hours), (hour) => curve[hour % 24]! * Math.min(1, hours - hour));
  if (totals.at(-1) === 0) {
    const message = `population.dailyCurve is 0 for all of the run's ${totals.length} hours. Give its first hours a weight, or simulate more players.`;
    throw new LobbyError('INVALID_OPTION', message);
  }
  const times = Float64Array.from({ length: count }, () => {
    const draw = dice.uniform() * totals.at(-1)!;
    const hour = bisectRight(totals, draw);
    return Math.floor((hour + (draw - (totals[hour - 1] ?? 0)) / curve[hour % 24]!) * HOUR_MS);
  });
  return times.sort();
}
