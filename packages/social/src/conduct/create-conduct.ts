import { LobbyError, type Command } from '@lobby-sdk/core';
import { copyJson, invalidInput, parseInput, parseOptions, quote } from '@lobby-sdk/core/internal';
import { AwaitedJobs } from '../part/awaited-jobs.js';
import { Followers } from '../part/follow.js';
import { checkIds, requireAnother } from '../part/ids.js';
import { wire } from '../part/wiring.js';
import { CommendationCounter, commendationKey } from './commendations.js';
import type { Conduct, ConductEvent } from './conduct.js';
import {
  flagSchema,
  pingSchema,
  reportSchema,
  rulingPenaltySchema,
  rulingSchema,
  totalsSchema,
} from './input.js';
import { conductSchema, type ConductOptions } from './options.js';
import { PenaltyLadder } from './penalty-ladder.js';
import { judgePing } from './pings.js';
import { leavers, PlayedMatches, playedMatchTable } from './played-matches.js';
import { conductPlugin } from './plugin.js';
import { barred, QueueEvictions } from './queue-evictions.js';
import { auditOf, enforce, playerKey, recordOf } from './record.js';

/**
 * Opens conduct on a store. One instance can serve several lobbies.
 * @throws A `LobbyError` with the code `INVALID_OPTION`, which names the wrong field.
 */
export function createConduct(options: ConductOptions = {}): Conduct {
  const settings = wire(
    'createConduct',
    parseOptions(conductSchema, options, 'createConduct options'),
    ['friends'],
  );
  const { thresholds, modes } = settings;
  const awaitedJobs = new AwaitedJobs();
  const followers = new Followers(settings);
  const evictions: QueueEvictions = new QueueEvictions(
    awaitedJobs,
    () => pool,
    followers,
    settings.wiring,
  );
  const ladder = new PenaltyLadder(settings, evictions.bar);
  const commendationCounter = new CommendationCounter(settings);
  const pool = settings.wiring.openPool('conduct', {
    format: 1,
    tables: [playedMatchTable, leavers, barred],
    jobs: [
      ...awaitedJobs.jobs,
      ...(settings.onPenalty ? [ladder.announcement] : []),
      ...(settings.onReward ? [commendationCounter.delivery] : []),
    ],
  });
  const playedMatches = new PlayedMatches(pool, settings.reportWindowMs);
  const signals = new Set(
    [...modes.values(), settings].flatMap((own) => [...own.thresholds.keys()]),
  );

  async function run<Result>(playerId: string, command: Command<Result>, keyOf = playerKey) {
    checkIds({ playerId });
    return awaitedJobs.run(pool, keyOf(playerId), command);
  }

  const conduct: Conduct = {
    ...conductPlugin(settings, pool, ladder, playedMatches, evictions),

    async report(given) {
      const report = parseInput(reportSchema, given, 'report');
      const { matchId, reporterId, targetId } = report;
      requireAnother(reporterId, targetId, 'report.targetId');
      const [match, reporter] = await playedMatches.require(matchId, reporterId, targetId);
      await run(targetId, (tx) => ladder.report(tx, report, match, reporter));
    },

    async signal(matchId, playerId, given) {
      checkIds({ matchId, playerId });
      const totals = [...parseInput(totalsSchema, given, 'totals')];
      const unknown = totals.find(([name]) => !signals.has(name));
      if (unknown) {
        const reason = `There is no signal ${quote(unknown[0])}. Choose from ${[...signals].join(', ')}, or add it to "thresholds"`;
        throw invalidInput('totals', reason);
      }
      const [{ mode, isInformal }] = await playedMatches.require(matchId, playerId);
      const own = modes.get(mode)?.thresholds;
      const reached = totals.filter(
        ([name, total]) => total >= (own?.get(name) ?? thresholds.get(name) ?? Infinity),
      );
      const names = reached.map(([name]) => name);
      if (names.length === 0 || isInformal) return names;
      const detail = reached.map((total) => total.join(' ')).join(', ');
      const offence = { matchId, reason: names.join(', '), cost: settings.costs.signal, detail };
      await run(playerId, (tx) => ladder.offend(tx, { ...offence, ceiling: 'temporary-ban' }));
      return names;
    },

    async flagCheat(playerId, given) {
      const flag = parseInput(flagSchema, given, 'flag');
      await run(playerId, (tx) => ladder.flag(tx, flag));
    },

    async checkPing(matchId, playerId, observedMs) {
      checkIds({ matchId, playerId });
      parseInput(pingSchema, observedMs, 'observedMs');
      const [{ region }, { claimedMs }] = await playedMatches.require(matchId, playerId);
      if (region === undefined || claimedMs === undefined) return { plausible: true };
      const measurement = { matchId, region, claimedMs, observedMs };
      return { plausible: await run(playerId, (tx) => judgePing(tx, measurement)), claimedMs };
    },

    async commend(matchId, playerId, targetId) {
      checkIds({ matchId, playerId, targetId });
      requireAnother(playerId, targetId, 'targetId');
      const [[{ isFinished }, giver, target], areFriends, { isLow }] = await Promise.all([
        playedMatches.require(matchId, playerId, targetId),
        settings.friends?.areFriends(playerId, targetId),
        conduct.standing(playerId),
      ]);
      if (!isFinished) {
        const message = `the match ${quote(matchId)} has not been played to its end. Commend after it has.`;
        throw new LobbyError('MATCH_NOT_FINISHED', message);
      }
      if (areFriends || isLow || giver.group === target.group) return { counted: false };
      const counted = await run(
        targetId,
        (tx) => commendationCounter.add(tx, playerId, giver.group),
        commendationKey,
      );
      return { counted };
    },

    commendations: (playerId) =>
      run(playerId, (tx) => commendationCounter.read(tx), commendationKey),

    standing: (playerId) => run(playerId, (tx) => ladder.standing(tx)),

    checkChat: async (playerId) =>
      enforce(playerId, await run(playerId, recordOf), 'chat-restriction'),

    async penalize(playerId, given) {
      const { by, reason, ...step } = parseInput(rulingPenaltySchema, given, 'penalty');
      return run(playerId, (tx) => ladder.impose(tx, step, { by, reason }));
    },

    async lift(playerId, penaltyId, given) {
      checkIds({ penaltyId });
      const ruling = parseInput(rulingSchema, given, 'ruling');
      return run(playerId, (tx) => ladder.lift(tx, penaltyId, ruling));
    },

    audit: async (playerId) => copyJson(await run(playerId, auditOf)),

    watch(playerId, listener) {
      checkIds({ playerId });
      followers.check(listener);
      const onEvent = (event: unknown): void =>
        followers.tell(listener, copyJson(event as ConductEvent));
      const stops = [playerKey, commendationKey].map((key) =>
        pool.subscribe(key(playerId), { onEvent }),
      );
      return () => stops.forEach((stop) => stop());
    },

    async exportPlayer(playerId) {
      const [standing, audit, commendations, { pings }] = await Promise.all([
        conduct.standing(playerId),
        conduct.audit(playerId),
        conduct.commendations(playerId),
        run(playerId, recordOf),
      ]);
      return {
        standing,
        // In a duel, a report's match names the reporter.
        audit: audit.map(({ by, detail, matchId, ...entry }) =>
          entry.type === 'report' ? entry : { ...entry, matchId },
        ),
        commendations,
        pings: Object.fromEntries(pings.map(([region, ms]) => [region, ms])),
      };
    },

    async erasePlayer(playerId) {
      await Promise.all(
        [playerKey, commendationKey].map((key) => run(playerId, (tx) => tx.erase(), key)),
      );
      await evictions.erase(playerId);
    },

    close() {
      followers.close();
      return pool.close();
    },
  };
  return settings.wiring.complete(conduct);
}
