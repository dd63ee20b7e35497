import type { Side } from './side.js';

/** Log odds for each rating point: 400 points are odds of ten to one. */
export const LOGITS_PER_POINT = Math.LN10 / 400;

/** The chance that goes with some log odds. */
export function logistic(logits: number): number {
  return 1 / (1 + Math.exp(-logits));
}

/** Turns log strengths into shares that sum to 1, in place. */
export function softmax(logits: number[]): number[] {
  let top = -Infinity;
  for (const value of logits) top = Math.max(top, value);
  let sum = 0;
  for (let index = 0; index < logits.length; index++) {
    sum += logits[index] = Math.exp(logits[index]! - top);
  }
  for (let index = 0; index < logits.length; index++) logits[index]! /= sum;
  return logits;
}

/** A team's mean rating, in log odds. */
export function meanLogits(side: Side): number {
  return (side.total / side.size) * LOGITS_PER_POINT;
}

/** 1, 0.5 or 0, as `side` beat, tied with or lost to `other`. */
export function scoreAgainst(side: Side, other: Side): number {
  return side.rank < other.rank ? 1 : side.rank === other.rank ? 0.5 : 0;
}

/**
 * What one pair of teams counts for, where a duel counts 1. A team's pairs all share its one
 * performance: among n equals their summed score has variance (n² − 1) / 12, where independent games
 * would have (n − 1) / 4. This is the ratio of the two.
 */
export function pairWeight(teams: number): number {
  return 3 / (teams + 1);
}
