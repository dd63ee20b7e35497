import type { MatchQuality } from '@lobby-sdk/core';
import { z } from 'zod';
import type { QualityWeights } from '../rules/rule.js';

const weight = z.number().nonnegative().optional();
export const weightsSchema = z.strictObject({
  spread: weight,
  teamGap: weight,
  ping: weight,
  wait: weight,
  partyBalance: weight,
  roles: weight,
});

/** What one unit of each flaw costs. */
export type Prices = Required<QualityWeights>;

/** What it costs to part a player from a teammate they asked for. */
export const UNMET_WISH_COST = 0.25;

export function pricesOf(weights: QualityWeights): Prices {
  return {
    spread: (weights.spread ?? 1) / 400,
    teamGap: (weights.teamGap ?? 1) / 100,
    ping: (weights.ping ?? 1) / 200,
    wait: (weights.wait ?? 1) / 120_000,
    partyBalance: (weights.partyBalance ?? 1) / 4,
    roles: (weights.roles ?? 1) / 2,
  };
}

/** A match's score, from 1 down towards 0. */
export function scoreOf(quality: MatchQuality, prices: Prices, ruleCost: number): number {
  const flaws =
    prices.spread * quality.spread +
    prices.teamGap * quality.teamGap +
    prices.ping * (quality.worstPingMs ?? 0) +
    prices.wait * quality.longestWaitMs +
    prices.partyBalance * (1 - quality.partyBalance);
  return 1 / (1 + flaws + ruleCost);
}

/**
 * The share of premade players whose party has a counterpart of its size on every other team.
 * @param sizes - The players of each ticket.
 * @param teams - The team of each ticket.
 */
export function partyBalanceOf(
  sizes: readonly number[],
  teams: readonly number[],
  teamCount: number,
): number {
  let premade = 0;
  let mirrored = 0;
  for (let at = 0; at < sizes.length; at++) {
    const size = sizes[at]!;
    if (size === 1) continue;
    premade += size;
    if (sizes.indexOf(size) < at) continue;
    let fewest = Infinity;
    for (let team = 0; team < teamCount && fewest > 0; team++) {
      let count = 0;
      for (let other = at; other < sizes.length; other++) {
        if (sizes[other] === size && teams[other] === team) count++;
      }
      fewest = Math.min(fewest, count);
    }
    mirrored += fewest * size * teamCount;
  }
  return premade === 0 ? 1 : mirrored / premade;
}
