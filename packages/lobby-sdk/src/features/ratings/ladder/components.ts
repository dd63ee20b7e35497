import type { Component } from './model.js';
import { clamp } from './rank.js';
import type { ModeRecord } from './record.js';
import { MAX_POINTS, type Rules } from './rules.js';
import type { Verdict } from './verdict.js';

const REMEMBERED_MATCHES = 20;

/** Folds what the game reported about a player into their components. */
export function trackComponents(
  rules: Rules,
  before: ModeRecord['components'],
  { contest, playerId }: Verdict,
): ModeRecord['components'] {
  const { playerStats } = contest.match.result ?? {};
  if (!playerStats || !Object.hasOwn(playerStats, playerId)) return before;
  const stats = playerStats[playerId]!;
  const components = new Map(before);
  for (const name of rules.components) {
    if (Object.hasOwn(stats, name))
      components.set(name, average(components.get(name), stats[name]!));
  }
  return [...components];
}

// A plain mean at first, and an exponentially weighted one once there are enough matches.
function average(before: Component | undefined, value: number): Component {
  const { mean, deviation, matches } = before ?? { mean: 0, deviation: 0, matches: 0 };
  const weight = 1 / Math.min(matches + 1, REMEMBERED_MATCHES);
  const gap = clamp(value, -MAX_POINTS, MAX_POINTS) - mean;
  return {
    mean: mean + weight * gap,
    deviation: Math.sqrt((1 - weight) * (deviation * deviation + weight * gap * gap)),
    matches: matches + 1,
  };
}
