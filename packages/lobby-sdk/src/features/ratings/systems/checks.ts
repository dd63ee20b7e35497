import type { LobbyError, MatchConditions, Rating } from '@lobby-sdk/core';
import { invalidInput, quote } from '@lobby-sdk/core/internal';

// A schema would cost several times as much as the rating itself, so these checks are plain code.

/** Elo and Glicko-2 compare every pair of teams. */
export const MAX_TEAMS = 10_000;

/** The players of a match, by team. */
export type Teams = readonly (readonly Rating[])[];

export function invalid(field: string, expected: string): LobbyError {
  return invalidInput(field, `Expected ${expected}`);
}

export function isAmount(value: unknown): boolean {
  return typeof value === 'number' && value >= 0 && value < Infinity;
}

export function isShare(value: unknown): boolean {
  return typeof value === 'number' && value >= 0 && value <= 1;
}

export function isRating(value: Rating | undefined): value is Rating {
  return (
    typeof value === 'object' &&
    value !== null &&
    Number.isFinite(value.rating) &&
    isAmount(value.deviation) &&
    (value.volatility === undefined || isAmount(value.volatility))
  );
}

export function invalidRating(field: string): LobbyError {
  return invalid(field, '{ rating, deviation } of finite numbers, with no negative deviation');
}

/** Checks all but the players and their weights, which are checked as they are read. */
export function checkShape(teams: Teams, conditions: MatchConditions): void {
  if (!Array.isArray(teams) || teams.length < 2 || teams.length > MAX_TEAMS) {
    throw invalid('teams', `a list of 2 to ${MAX_TEAMS} teams, each a list of ratings`);
  }
  if (typeof conditions !== 'object' || conditions === null) {
    throw invalid('options', 'an object such as { ranks: [1, 2] }');
  }
  for (const key in conditions) {
    if (key !== 'ranks' && key !== 'weights' && key !== 'advantage') {
      throw invalid('options', `only ranks, weights and advantage, but it has ${quote(key)}`);
    }
  }
  const { weights, advantage } = conditions;
  if (advantage !== undefined) checkOnePerTeam(advantage, teams, 'advantage');
  if (weights !== undefined && !hasLength(weights, teams.length)) {
    throw invalid('weights', `${teams.length} lists, one for each team`);
  }
}

export function hasLength(list: unknown, length: number): boolean {
  return Array.isArray(list) && list.length === length;
}

export function checkOnePerTeam(list: readonly number[], teams: Teams, field: string): void {
  if (!hasLength(list, teams.length)) {
    throw invalid(field, `${teams.length} numbers, one for each team`);
  }
  for (let index = 0; index < list.length; index++) {
    if (!Number.isFinite(list[index])) throw invalid(`${field}[${index}]`, 'a finite number');
  }
}
