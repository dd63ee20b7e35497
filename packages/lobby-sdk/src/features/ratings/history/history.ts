import { parseInput } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { MAX_TEAMS } from '../systems/checks.js';

/** One match of a history. A history lists them oldest first. */
export interface PastMatch {
  /** The players' ids, by team. */
  teams: readonly (readonly string[])[];
  /** One rank a team: lower is better, equal is a tie. */
  ranks: readonly number[];
  /** When it was played, in epoch milliseconds. With times, ratings age between matches. */
  at?: number;
  /** The index of the team that had the side advantage, such as home ground or the first move. */
  home?: number;
  /** The share of the match that each player played, in the shape of the teams. */
  weights?: readonly (readonly number[])[];
}

/** A checked match whose players are numbered from 0, so that replays need no lookups by id. */
export interface NumberedMatch extends Omit<PastMatch, 'teams'> {
  teams: number[][];
}

const matchSchema = z
  .strictObject({
    teams: z.array(z.array(z.string()).min(1)).min(2).max(MAX_TEAMS),
    ranks: z.array(z.number()),
    at: z.number().optional(),
    home: z.int().min(0).optional(),
    weights: z.array(z.array(z.number().min(0).max(1))).optional(),
  })
  .refine(({ teams, ranks }) => ranks.length === teams.length, 'Give one rank for each team')
  .refine(({ teams, home = 0 }) => home < teams.length, 'home must be the index of a team')
  .refine(
    ({ teams, weights = teams }) =>
      weights.length === teams.length &&
      teams.every((team, index) => team.length === weights[index]!.length),
    'Give one weight for each player',
  )
  .refine(({ teams }) => {
    const ids = teams.flat();
    return new Set(ids).size === ids.length;
  }, 'A player appears twice');

const historySchema = z.array(matchSchema).superRefine((matches, context) => {
  let latest = -Infinity;
  for (const [index, { at = latest }] of matches.entries()) {
    if (at < latest) {
      const message = 'It is earlier than the match before it. Sort the history oldest first';
      return context.addIssue({ code: 'custom', path: [index, 'at'], message });
    }
    latest = at;
  }
});

/** Checks a history and numbers its players in order of appearance. */
export function readHistory(history: readonly PastMatch[]): NumberedMatch[] {
  const numbers = new Map<string, number>();
  const numberOf = (id: string): number =>
    numbers.get(id) ?? numbers.set(id, numbers.size).size - 1;
  return parseInput(historySchema, history, 'history').map(
    ({ teams, ranks, at, home, weights }) => ({
      teams: teams.map((team) => team.map(numberOf)),
      ranks,
      at,
      home,
      weights,
    }),
  );
}
