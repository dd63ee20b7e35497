import type { Distribution } from './metrics.js';

/** Each reported bucket is kept in this many equal parts, which sharpens the percentiles. */
const PARTS = 16;

/** The index of the first bound that is at least `value`, or `bounds.length`. */
function indexIn(bounds: readonly number[], value: number): number {
  let at = 0;
  while (at < bounds.length && bounds[at]! < value) at++;
  return at;
}

/** Counts values of zero or more in fixed buckets. */
export class Histogram {
  count = 0;
  private sum = 0;
  private max = 0;
  /** Zeros, then the parts of each bucket, then whatever is past the last bound. */
  private readonly parts: Float64Array;

  /** @param bounds - Rising, from 0. */
  constructor(private readonly bounds: readonly number[]) {
    this.parts = new Float64Array((bounds.length - 1) * PARTS + 2);
  }

  add(value: number): void {
    this.count++;
    if (!(value > 0)) return void this.parts[0]!++;
    this.sum += value;
    if (value > this.max) this.max = value;
    const bucket = indexIn(this.bounds, value);
    const low = this.bounds[bucket - 1]!;
    const high = this.bounds[bucket];
    const part = high === undefined ? 1 : Math.ceil(((value - low) / (high - low)) * PARTS);
    this.parts[(bucket - 1) * PARTS + part]!++;
  }

  /** Adds all the values of a histogram with the same bounds. */
  merge(other: Histogram): this {
    this.count += other.count;
    this.sum += other.sum;
    this.max = Math.max(this.max, other.max);
    for (let part = 0; part < this.parts.length; part++) this.parts[part]! += other.parts[part]!;
    return this;
  }

  read(): Distribution {
    const running: number[] = [];
    let total = 0;
    for (let part = 0; part < this.parts.length; part++) running.push((total += this.parts[part]!));
    const percentile = (share: number): number => this.topOf(indexIn(running, share * total));
    return {
      count: total,
      sum: this.sum,
      p50: percentile(0.5),
      p95: percentile(0.95),
      buckets: this.bounds.map((atMost, at) => ({ atMost, count: running[at * PARTS]! })),
    };
  }

  private topOf(part: number): number {
    if (part === 0) return 0;
    const bucket = Math.ceil(part / PARTS);
    const high = this.bounds[bucket];
    if (high === undefined) return this.max;
    const partWidth = (high - this.bounds[bucket - 1]!) / PARTS;
    return Math.min(this.max, high - (bucket * PARTS - part) * partWidth);
  }
}
