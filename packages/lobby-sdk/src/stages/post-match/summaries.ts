import {
  contractSchema,
  copyJson,
  functionSchema,
  idSchema,
  parseInput,
  parseOptions,
  type Table,
} from '@lobby-sdk/core';
import { z } from 'zod';
import type { PluginContext } from '../../plugins/plugin.js';
import { Binding } from '../binding.js';
import type { RatingChangeSource, Summaries, Summary, SummaryOptions } from './summaries-api.js';
import { summarise } from './summarise.js';

const viewerSchema = idSchema.optional();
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
      parseInput(viewerSchema, viewerId, 'viewerId');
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
