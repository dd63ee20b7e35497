import type { MatchConditions, RateOptions, Rating } from '@lobby-sdk/core';
import {
  checkOnePerTeam,
  checkShape,
  hasLength,
  invalid,
  invalidRating,
  isRating,
  isShare,
  type Teams,
} from './checks.js';

// Far beyond any real rating, and small enough that products of several never overflow.
const HUGE = 1e30;
// A team in which nobody played still needs a strength to be compared by.
const LEAST_WEIGHT = 1e-6;

/** Limits a number to the range in which the arithmetic of the systems stays finite. */
export function clampMagnitude(value: number): number {
  return value > HUGE ? HUGE : value < -HUGE ? -HUGE : value;
}

/** The rating that a player is expected to play at. */
export function expectedRating(player: Rating, caution: number): number {
  return clampMagnitude(player.rating - caution * player.deviation);
}

/** A player's deviation, squared. */
export function varianceOf(player: Rating): number {
  const deviation = clampMagnitude(player.deviation);
  return deviation * deviation;
}

/** One team, summed up. A system reads the sums, and leaves its verdict in the last two fields. */
export interface Side {
  readonly players: readonly Rating[];
  readonly weights: readonly number[] | undefined;
  readonly rank: number;
  /** The sum of the weights. */
  readonly size: number;
  /** The sum of the squared weights. */
  readonly squaredSize: number;
  /** The weighted sum of the ratings, advantage included. */
  readonly total: number;
  /** The variance of `total`. */
  readonly variance: number;
  /** The slope of the result's log likelihood in the team's strength. */
  surprise: number;
  /** How much the result says about the team's strength. */
  information: number;
}

/** Checks a match that is still to be played, and sums up its teams. */
export function sidesOf(teams: Teams, caution: number, conditions: MatchConditions = {}): Side[] {
  checkShape(teams, conditions);
  return sumUp(teams, caution, conditions);
}

/** Checks a match that has ended, and sums up its teams. */
export function rankedSidesOf(teams: Teams, caution: number, options: RateOptions): Side[] {
  checkShape(teams, options);
  checkOnePerTeam(options.ranks, teams, 'ranks');
  return sumUp(teams, caution, options, options.ranks);
}

function sumUp(
  teams: Teams,
  caution: number,
  conditions: MatchConditions,
  ranks?: readonly number[],
): Side[] {
  const sides = new Array<Side>(teams.length);
  for (let team = 0; team < teams.length; team++) {
    const players: readonly Rating[] = teams[team]!;
    if (!Array.isArray(players) || players.length === 0) {
      throw invalid(`teams[${team}]`, 'a list of one or more ratings');
    }
    const weights = conditions.weights?.[team];
    if (conditions.weights && !hasLength(weights, players.length)) {
      throw invalid(`weights[${team}]`, `${players.length} numbers, one for each player`);
    }
    let size = 0;
    let squaredSize = 0;
    let total = 0;
    let variance = 0;
    for (let seat = 0; seat < players.length; seat++) {
      const player: Rating | undefined = players[seat];
      if (!isRating(player)) throw invalidRating(`teams[${team}][${seat}]`);
      if (weights && !isShare(weights[seat])) {
        throw invalid(`weights[${team}][${seat}]`, 'a number from 0 to 1');
      }
      const weight = weights ? Math.max(weights[seat]!, LEAST_WEIGHT) : 1;
      size += weight;
      squaredSize += weight * weight;
      total += weight * expectedRating(player, caution);
      variance += weight * weight * varianceOf(player);
    }
    if (conditions.advantage) total += size * clampMagnitude(conditions.advantage[team]!);
    const rank = ranks ? ranks[team]! : 0;
    sides[team] = {
      players,
      weights,
      rank,
      size,
      squaredSize,
      total,
      variance,
      surprise: 0,
      information: 0,
    };
  }
  return sides;
}

/** Gives each player's new rating, in the shape of the teams. */
export function ratePlayers(
  sides: readonly Side[],
  rate: (player: Rating, weight: number, side: Side) => Rating,
): Rating[][] {
  const teams = new Array<Rating[]>(sides.length);
  for (let team = 0; team < sides.length; team++) {
    const side = sides[team]!;
    const { players, weights } = side;
    const rated = (teams[team] = new Array<Rating>(players.length));
    for (let seat = 0; seat < players.length; seat++) {
      rated[seat] = rate(players[seat]!, weights ? weights[seat]! : 1, side);
    }
  }
  return teams;
}

/** The sides from first to last. Ties go by strength, so the order of the input never matters. */
export function inFinishingOrder(sides: readonly Side[]): readonly Side[] {
  if (sides.every((side, index) => index === 0 || sides[index - 1]!.rank < side.rank)) return sides;
  if (sides.length === 2 && sides[0]!.rank !== sides[1]!.rank) return [sides[1]!, sides[0]!];
  return sides.toSorted((a, b) => a.rank - b.rank || b.total - a.total || a.variance - b.variance);
}

/** Where the tie that starts at `start` ends, exclusively. */
export function endOfTie(order: readonly Side[], start: number): number {
  let end = start + 1;
  while (end < order.length && order[end]!.rank === order[start]!.rank) end++;
  return end;
}
