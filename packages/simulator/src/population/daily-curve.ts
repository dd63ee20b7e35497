import { invalidOption } from '@lobby-sdk/core/internal';
import { bisectRight, cumsum, range } from 'd3-array';
import { HOUR_MS } from './arrival.js';
import type { RandomStream } from './random-stream.js';

/** Arrivals of one instant share a commit, as those of a busy server do. */
const GRAIN_MS = 250;

/** Times from a midnight, in order: a Poisson process on the curve, given how many arrive in all. */
export function arrivalTimes(
  count: number,
  durationMs: number,
  curve: readonly number[],
  rng: RandomStream,
): Float64Array {
  const hours = durationMs / HOUR_MS;
  const totals = cumsum(range(hours), (hour) => curve[hour % 24]! * Math.min(1, hours - hour));
  if (totals.at(-1) === 0) {
    const reason = `It is 0 for all of the run's ${totals.length} hours. Give its first hours a weight, or simulate more players`;
    throw invalidOption('config.population.dailyCurve', reason);
  }
  const times = Float64Array.from({ length: count }, () => {
    const draw = rng.uniform() * totals.at(-1)!;
    const hour = bisectRight(totals, draw);
    const ms = (hour + (draw - (totals[hour - 1] ?? 0)) / curve[hour % 24]!) * HOUR_MS;
    return Math.floor(ms / GRAIN_MS) * GRAIN_MS;
  });
  return times.sort();
}
