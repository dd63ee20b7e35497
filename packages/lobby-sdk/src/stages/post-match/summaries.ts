import {
  contractSchema,
  copyJson,
  functionSchema,
  idSchema,
  LobbyError,
  messageOf,
  parseInput,
  parseOptions,
  quote,
  type Highlight,
  type Match,
  type MatchResult,
  type Player,
  type Table,
} from '@lobby-sdk/core';
import { z } from 'zod';
import { publicView, type PublicPlayer } from '../../lobby/public-view.js';
import type { Plugin, PluginContext } from '../../plugins/plugin.js';
import { Binding } from '../binding.js';

/** Where a summary gets rating changes. A `ladder()` is one. */
export interface RatingChangeSource<Change> {
  /** What a match did to a player's rating, once that is known. */
  changeOf(playerId: string, matchId: string): Promise<Change | undefined>;
}

/** What {@link summaries} takes. Scorers run as the match finishes, and must be synchronous and pure. */
export interface SummaryOptions<Change = never> {
  /** Adds rating changes to the summaries of rated matches. */
  ladder?: RatingChangeSource<Change>;
  /**
   * Scores each player who has statistics and did not leave. The highest is the best player.
   * @defaultValue their `score` statistic
   */
  scorePlayer?(stats: Record<string, number>, player: Player, match: Match): number | undefined;
  /**
   * Scores each highlight. The highest is the play of the game.
   * @defaultValue all score the same, so the first is chosen
   */
  scoreHighlight?(highlight: Highlight, match: Match): number | undefined;
  /**
   * How long a summary can be read.
   * @defaultValue 1 hour
   */
  keepMs?: number;
  /**
   * How many are kept. Past it the oldest go early. Every process holds them in memory.
   * @defaultValue 20000
   */
  maxKept?: number;
}

/** A finished match, for its end screen. */
export interface Summary<Change = never>
  extends
    Pick<Match, 'mode' | 'rated' | 'abandoned' | 'startedAt' | 'stages'>,
    Pick<MatchResult, 'ranks' | 'scores' | 'playerStats' | 'teamStats'> {
  /** The match. */
  matchId: string;
  /** When it finished, in epoch milliseconds. */
  endedAt: number;
  /** Who played, with only what anyone may know of them. */
  teams: PublicPlayer[][];
  /** The id of the player who scored highest. Of equals, the first in `teams`. */
  bestPlayer?: string;
  /** The highlight that scored highest. */
  playOfTheGame?: Highlight;
  /** With a ladder: the changes that it has applied so far, by player id. */
  ratingChanges?: Record<string, Change>;
}

/** Keeps a summary of each finished match. */
export interface Summaries<Change = never> extends Plugin {
  /**
   * A match's summary, from any process. `undefined` unless it finished within `keepMs`.
   * @param viewerId - The player whose client it is for. They get only their own rating change, and
   * nothing of a match that they were not in.
   */
  get(matchId: string, viewerId?: string): Promise<Summary<Change> | undefined>;
}

const optionsSchema = z
  .strictObject({
    ladder: contractSchema<RatingChangeSource<unknown>>('ladder', 'changeOf').optional(),
    scorePlayer: functionSchema<NonNullable<SummaryOptions['scorePlayer']>>().optional(),
    scoreHighlight: functionSchema<NonNullable<SummaryOptions['scoreHighlight']>>().optional(),
    keepMs: z
      .number()
      .positive()
      .default(60 * 60_000),
    maxKept: z.int().positive().default(20_000),
  })
  .prefault({});

/** Makes the plugin that sums up each finished match: result, statistics, honours and ratings. */
export function summaries<Change = never>(
  options?: SummaryOptions<Change>,
): Summaries<NoInfer<Change>> {
  const { ladder, keepMs, maxKept, ...scorers } = parseOptions(
    optionsSchema,
    options,
    'summaries options',
  );
  const binding = new Binding<PluginContext>('summaries');
  const table: Table<Summary> = {
    name: 'summaries:kept.v1',
    deadline: {
      dueAt: ({ endedAt }) => endedAt + keepMs,
      onDue: (tx, _summary, matchId) => tx.delete(table, matchId),
    },
  };

  return {
    name: 'summaries',
    setup(context) {
      binding.set(context);
      return {
        tables: [table],
        onMatchEnd(tx, match) {
          if (match.state !== 'finished') return;
          if (tx.count(table) >= maxKept) tx.delete(table, tx.nextDue(table)!.key);
          tx.put(table, match.id, summarise(match, scorers, context));
        },
      };
    },
    async get(matchId, viewerId) {
      parseInput(idSchema, matchId, 'matchId');
      parseInput(idSchema.optional(), viewerId, 'viewerId');
      const summary = copyJson(await binding.get().run((tx) => tx.get(table, matchId)));
      const players = summary?.teams.flat().filter(({ id }) => id === (viewerId ?? id)) ?? [];
      if (!summary || (viewerId !== undefined && players.length === 0)) return undefined;
      if (!ladder || !summary.rated) return summary;
      const changes = await Promise.all(
        players.map(async ({ id }) => [id, await ladder.changeOf(id, matchId)] as const),
      );
      const known = changes.filter(([, change]) => change !== undefined);
      return { ...summary, ratingChanges: Object.fromEntries(known) as Record<string, Change> };
    },
  };
}

function summarise(
  match: Match,
  { scorePlayer = (stats) => stats.score, scoreHighlight = () => 0 }: SummaryOptions,
  context: PluginContext,
): Summary {
  const {
    id: matchId,
    mode,
    rated,
    abandoned,
    startedAt,
    endedAt,
    stages,
    teams,
  } = publicView(match);
  // Copied first, as the scorers could change the match.
  const { ranks, scores, playerStats, teamStats, highlights = [] } = copyJson(match.result ?? {});

  function highest<T>(
    scorer: string,
    items: T[],
    score: (item: T) => number | undefined,
  ): T | undefined {
    try {
      const all = items.map(
        (item) => parseInput(z.number().optional(), score(item), 'its score') ?? -Infinity,
      );
      const top = all.reduce((a, b) => Math.max(a, b), -Infinity);
      return top === -Infinity ? undefined : items[all.indexOf(top)];
    } catch (cause) {
      const message = `${scorer} failed for the match ${quote(matchId)}: ${messageOf(cause)}. Its summary goes without.`;
      context.report(new LobbyError('SCORER_FAILED', message, { cause }));
      return undefined;
    }
  }
  const stats = new Map(Object.entries(match.result?.playerStats ?? {}));
  const contenders = match.teams
    .flat()
    .filter(({ id }) => stats.has(id) && !abandoned.includes(id));
  const bestPlayer = highest('scorePlayer', contenders, (player) =>
    scorePlayer(stats.get(player.id)!, player, match),
  )?.id;
  const playOfTheGame = highest('scoreHighlight', highlights, (highlight) =>
    scoreHighlight(copyJson(highlight), match),
  );
  const result = { ranks, scores, playerStats, teamStats, bestPlayer, playOfTheGame };
  return {
    matchId,
    mode,
    rated,
    abandoned,
    startedAt,
    endedAt: endedAt!,
    stages,
    teams,
    ...result,
  };
}
