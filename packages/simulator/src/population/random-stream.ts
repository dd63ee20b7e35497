import { createHash } from 'node:crypto';
import { bisectRight, cumsum } from 'd3-array';
import { randomLcg, randomNormal } from 'd3-random';

/** One seeded stream of random numbers. Drawing from one stream never affects another. */
export class RandomStream {
  readonly uniform: () => number;
  /** With a mean of 0 and a deviation of 1. */
  readonly normal: () => number;

  constructor(seed: number, stream: string) {
    // Hashed, because neighbouring seeds would start a linear generator on related numbers.
    const start = createHash('sha256').update(`${seed}/${stream}`).digest().readUInt32BE();
    this.uniform = randomLcg(start / 2 ** 32);
    this.normal = randomNormal.source(this.uniform)();
  }

  /** Makes a function that picks a choice as often as its weight says. */
  picker<Choice>(weighted: readonly (readonly [Choice, number])[]): () => Choice {
    const totals = cumsum(weighted, ([, weight]) => weight);
    return () => weighted[bisectRight(totals, this.uniform() * totals.at(-1)!)]![0];
  }

  /**
   * How long a ticket that arrives `at` will wait. Most are near the median, and a few far above.
   * It runs out on a whole second, so that many tickets share a timer.
   */
  patienceMs(medianMs: number, at: number): number {
    return Math.ceil((at + medianMs * Math.exp(0.6 * this.normal())) / 1000) * 1000 - at;
  }
}
