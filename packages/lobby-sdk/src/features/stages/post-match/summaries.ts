import type { Table } from '@lobby-sdk/core';
import {
  contractSchema,
  copyJson,
  functionSchema,
  idSchema,
  parseInput,
  parseOptions,
} from '@lobby-sdk/core/internal';
import { z } from 'zod';
import type { PluginContext } from '../../../index.js';
import { Binding } from '../binding.js';
import type { Summaries, Summary, SummaryOptions } from './summaries-api.js';
import { summarise } from './summarise.js';

const viewerSchema = idSchema.optional();
const optionsSchema = z
  .strictObject({
    ladder: contractSchema<NonNullable<SummaryOptions['ladder']>>(
      'ladder',
      'changeOf',
      'rankChangeOf',
    ).optional(),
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
export function summaries(options?: SummaryOptions): Summaries {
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
      const players = summary?.teams.flat() ?? [];
      if (!summary || (viewerId !== undefined && !players.some(({ id }) => id === viewerId)))
        return undefined;
      if (!ladder || !summary.rated) return summary;
      if (viewerId !== undefined)
        return { ...summary, rankChange: await ladder.rankChangeOf(viewerId, matchId) };
      const changes = await Promise.all(
        players.map(async ({ id }) => [id, await ladder.changeOf(id, matchId)] as const),
      );
      const known = changes.flatMap(([id, change]) => (change ? [[id, change] as const] : []));
      return { ...summary, ratingChanges: Object.fromEntries(known) };
    },
  };
}
