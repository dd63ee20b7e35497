import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RatingSystem } from '@lobby-sdk/core';
import { parseInput, parseOptions } from '@lobby-sdk/core/internal';
import {
  elo,
  evaluate,
  factorGraph,
  fit,
  glicko2,
  openSkill,
  type Evaluation,
} from 'lobby-sdk/ratings';
import { z } from 'zod';
import type { FileOptions } from '../config/config.js';
import { fileOptionsSchema, progressSchema } from '../config/schema.js';
import { invalidFile } from '../files/invalid-file.js';
import { readMatchHistory } from '../files/match-history.js';

const SYSTEMS: Record<string, (options?: object) => RatingSystem> = {
  elo,
  glicko2,
  openSkill,
  factorGraph,
};
/** The oldest matches only teach the ratings. Those up to `FITTED` choose the options. */
const [WARM_UP, FITTED] = [0.2, 0.7];
const FEWEST_MATCHES = 4;

/** How {@link rankRatingSystems} reads the history, and how long it fits. */
export interface RankOptions extends FileOptions {
  /**
   * The most times that the history is replayed to fit each system.
   * @defaultValue 60
   */
  maxReplays?: number;
  /** Is told after each system what share of the work is done, from 0 to 1. */
  onProgress?: (done: number) => void;
}

/** How one rating system predicted the matches that it was not fitted on. */
export interface RankedSystem {
  /** The function that makes it, in `lobby-sdk/ratings`. */
  system: string;
  /** The fitted options, to pass to that function. */
  options: object;
  /** The fitted worth of the first side, in rating points. */
  advantage: number;
  /** Its score with those options. */
  fitted: Evaluation;
  /** Its score with its defaults. */
  defaults: Evaluation;
}

/** The built-in rating systems in order of how well they predict one match history. */
export interface RatingRanking {
  /** How many matches the history has. */
  matches: number;
  /** How many players or teams appear in it. */
  players: number;
  /** Lowest fitted log loss first. */
  systems: RankedSystem[];
}

const schema = fileOptionsSchema.extend({
  maxReplays: z.int().min(1).default(60),
  onProgress: progressSchema,
});

/**
 * Fits each built-in rating system to the first 70% of a match history, and ranks them by how well
 * they predict the rest.
 * @param path - A CSV or JSON Lines file with one match a row.
 * @throws `INVALID_FILE`, with the line and the cause.
 */
export async function rankRatingSystems(
  path: string,
  options: RankOptions = {},
): Promise<RatingRanking> {
  const { maxReplays, onProgress, ...fileOptions } = parseOptions(schema, options, 'options');
  const history = await readMatchHistory(parseInput(z.string(), path, 'path'), fileOptions);
  if (history.length < FEWEST_MATCHES) {
    const message = `${path} has ${history.length} matches, and fitting needs at least ${FEWEST_MATCHES}. A few thousand give a ranking to trust.`;
    throw invalidFile(message);
  }
  const known = history.slice(0, Math.floor(FITTED * history.length));
  const entries = Object.entries(SYSTEMS);
  const systems: RankedSystem[] = [];
  for (const [name, create] of entries) {
    const { system, options, advantage } = fit(create, known, {
      warmUp: Math.floor(WARM_UP * history.length),
      maxReplays,
    });
    systems.push({
      system: name,
      options,
      advantage,
      fitted: evaluate(system, history, { warmUp: known.length, advantage }),
      defaults: evaluate(create(), history, { warmUp: known.length }),
    });
    onProgress?.(systems.length / entries.length);
    await nextTurn();
  }
  return {
    matches: history.length,
    players: new Set(history.flatMap(({ teams }) => teams.flat())).size,
    systems: systems.sort((a, b) => a.fitted.logLoss - b.fitted.logLoss),
  };
}
