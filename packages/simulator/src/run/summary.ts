import type { Summary } from './result.js';

export function rounded(value: number): number {
  return Math.round(value * 1e4) / 1e4;
}

export function shareOf(part: number, whole: number): number {
  return whole > 0 ? rounded(part / whole) : 0;
}

/** Percentiles are by nearest rank, so each is a value that occurred. */
export function summarise(values: readonly number[]): Summary {
  const sorted = new Float64Array(values).sort();
  const at = (share: number): number => rounded(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  return {
    mean: shareOf(
      sorted.reduce((sum, value) => sum + value, 0),
      sorted.length,
    ),
    p50: at(0.5),
    p90: at(0.9),
    p95: at(0.95),
    p99: at(0.99),
    max: at(1),
  };
}
