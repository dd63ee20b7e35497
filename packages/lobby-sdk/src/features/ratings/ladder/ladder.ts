import type { Command, Match } from '@lobby-sdk/core';
import { copyJson, idSchema, parseInput } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import type { Ladder } from './api.js';
import { Home } from './home.js';
import { admit, applyOutcome } from './hooks.js';
import { addLinks, dropLinks, MAX_LINKS } from './links.js';
import type { LadderOptions } from './options.js';
import { evenMatch, preview } from './preview.js';
import {
  changeOf,
  changesOf,
  exportProfile,
  importRating,
  linkKeys,
  markErased,
  records,
} from './profile.js';
import { aged, inSeason, newRecord, toStanding } from './record.js';
import { pointsSchema, rulesOf, spanSchema } from './rules.js';
import { predict } from './verdict.js';

const IMPORTS_AT_ONCE = 500;

const modeSchema = z.strictObject({ mode: idSchema.optional() });
const ids = z.array(z.string());
const matchSchema = z.looseObject({
  id: z.string(),
  mode: idSchema,
  rated: z.boolean(),
  players: z.array(z.unknown()),
  teams: z.array(z.array(z.looseObject({ id: z.string() }))),
  parties: z.array(ids),
  abandoned: ids,
  backfilled: ids,
});
const previewSchema = modeSchema.extend({ match: matchSchema.optional() });
const keysSchema = z.array(idSchema).max(MAX_LINKS);
const importSchema = z.array(
  modeSchema.extend({
    playerId: idSchema,
    rating: pointsSchema,
    deviation: spanSchema.optional(),
    volatility: spanSchema.optional(),
    matches: z.int().min(0).optional(),
  }),
);

/**
 * Makes a ranked ladder: a plugin that gives players their stored rating when they queue, and moves
 * it exactly once for each result.
 */
export function ladder(options: LadderOptions = {}): Ladder {
  const rules = rulesOf(options);
  const home = new Home(rules, options.name !== undefined);
  // By outcome id. Each player of a match may ask for its result at once, and one pass serves all.
  const applying = new Map<string, Promise<void>>();
  const read = async <Result>(playerId: string, command: Command<Result>): Promise<Result> => {
    await home.applyPending([parseInput(idSchema, playerId, 'playerId')]);
    return copyJson(await home.inProfile(playerId, command));
  };

  const readChange: Ladder['changeOf'] = async (playerId, matchId) => {
    parseInput(idSchema, matchId, 'matchId');
    return read(playerId, (tx) => changeOf(tx, matchId));
  };

  return {
    name: rules.name,
    admit: (ticket, context) => admit(rules, home, ticket, context),
    onOutcome(outcome, context) {
      const { id } = outcome;
      if (!applying.has(id)) {
        const applied = applyOutcome(rules, home, outcome, context);
        applying.set(
          id,
          applied.finally(() => applying.delete(id)),
        );
      }
      return applying.get(id);
    },
    setup(lobby) {
      home.join(lobby);
      const modes = lobby.modes.map(({ name }) => name).filter((name) => home.isRanked(name));
      return {
        ranks: { modes, predict: (match) => predict(rules, match) },
        onClose: () => home.leave(lobby),
      };
    },

    async get(playerId, choice = {}) {
      const mode = home.modeNamed(parseInput(modeSchema, choice, 'options').mode);
      return read(playerId, (tx) =>
        toStanding(rules, tx.get(records, mode) ?? newRecord(rules, rules.start, tx.now), tx.now),
      );
    },
    async preview(playerId, given = {}) {
      const choice = parseInput(previewSchema, given, 'options');
      const mode = home.modeNamed(choice.match?.mode ?? choice.mode);
      const [record, now] = await read(playerId, (tx) => [tx.get(records, mode), tx.now] as const);
      const skill = record ? aged(rules, inSeason(rules, record, now), now) : rules.start;
      const match =
        (choice.match as Match | undefined) ?? evenMatch(playerId, skill, mode, home.teamsOf(mode));
      return preview(rules, record, playerId, match, now);
    },
    changeOf: readChange,
    async rankChangeOf(playerId, matchId) {
      const change = await readChange(playerId, matchId);
      if (!change) return undefined;
      const { mode, outcome, before, after } = change;
      return { matchId, mode, outcome, before: before.rank, after: after.rank };
    },
    history: (playerId) => read(playerId, changesOf),

    async importRatings(given) {
      const ratings = parseInput(importSchema, given, 'ratings');
      const modes = ratings.map(({ mode }) => home.modeToWrite(mode));
      for (let start = 0; start < ratings.length; start += IMPORTS_AT_ONCE) {
        const batch = ratings.slice(start, start + IMPORTS_AT_ONCE);
        // An earlier result would otherwise land on top of the imported rating.
        await home.applyPending(batch.map(({ playerId }) => playerId));
        await Promise.all(
          batch.map((rating, index) =>
            home.inProfile(rating.playerId, (tx) =>
              importRating(tx, rules, modes[start + index]!, rating),
            ),
          ),
        );
      }
    },
    async link(playerId, keys) {
      parseInput(idSchema, playerId, 'playerId');
      const { all, found } = await addLinks(
        home.pool,
        playerId,
        parseInput(keysSchema, keys, 'keys'),
      );
      const [lobby] = home.lobbies;
      if (lobby && found.length > 0) {
        await lobby.run((tx) =>
          lobby.commands.emit(tx, `${rules.name}:linked`, { playerId, linkedTo: found }),
        );
      }
      return all;
    },
    exportPlayer: (playerId) => read(playerId, (tx) => exportProfile(tx, rules, playerId)),
    async erasePlayer(playerId) {
      await dropLinks(
        home.pool,
        playerId,
        await read(playerId, (tx) => tx.get(linkKeys, '') ?? []),
      );
      // The store's log holds old values too, and only dropping the partition clears it.
      await home.inProfile(playerId, (tx) => tx.erase());
      await home.inProfile(playerId, markErased);
    },
    close: () => home.close(),
  };
}
