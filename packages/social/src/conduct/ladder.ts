import { copyJson, defineJob, LobbyError, type Job, type Transaction } from '@lobby-sdk/core';
import { DAY_MS } from '../part/durations.js';
import type { AuditEntry, CheatFlag, ConductEvent, ConductReport, Penalty } from './conduct.js';
import type { PenaltyKind, PenaltyStep, Ruling, Standing } from './conduct.js';
import type { Expulsions } from './expulsions.js';
import { digest, isMarked, mark } from './marks.js';
import { severityOf, type ConductSettings } from './options.js';
import {
  moveScore,
  note,
  playerOf,
  recordOf,
  stopsQueueing,
  update,
  type Refund,
} from './record.js';
import type { Participant } from './rosters.js';

const MEMORY_MS = 30 * DAY_MS;
/** Longer than a match can run and then stay open to reports. */
const MATCH_MEMORY_MS = 10 * DAY_MS;
const WARNING_SHOWN_MS = 7 * DAY_MS;
/** So that one match, however large, cannot bring a penalty by itself. */
const COUNTED_REPORTS_PER_MATCH = 3;

/** Something that the lobby or the game saw a player do. */
export interface Offence {
  readonly matchId: string;
  readonly reason: string;
  readonly cost: number;
  /** The worst that it can lead to, however often it is repeated. */
  readonly ceiling: PenaltyKind;
  readonly detail?: string;
}

/** The commands that move a player up and down the ladder. Each runs in that player's partition. */
export class Ladder {
  readonly announcement: Job<Penalty>;

  constructor(
    private readonly settings: ConductSettings,
    private readonly bar: Expulsions['bar'],
  ) {
    this.announcement = defineJob<Penalty, unknown>({
      name: 'penalty',
      run: async (penalty, { partition }) =>
        settings.onPenalty?.(playerOf(partition), copyJson(penalty)),
    });
  }

  standing(tx: Transaction): Standing {
    const { score, penalties } = recordOf(tx);
    return {
      score,
      isLow: score < this.settings.lowScore,
      strikes: this.strikes(tx),
      penalties: penalties.map(({ penalty }) => ({ ...penalty })),
    };
  }

  offend(tx: Transaction, { matchId, reason, cost, ceiling, detail }: Offence): void {
    if (!mark(tx, offenceIn(matchId), MATCH_MEMORY_MS)) return;
    const score = moveScore(tx, -cost);
    note(tx, { type: 'offence', reason, matchId, detail });
    const steps = this.upTo(ceiling);
    const before = this.strikes(tx);
    // Small offences stop counting at their ceiling, or they would store up a ban for a later one.
    const strikes = Math.max(before, Math.min(before + 1, steps.length));
    const step = steps[Math.min(strikes, steps.length) - 1];
    const servedMs = step && 'durationMs' in step ? step.durationMs : 0;
    update(tx, { strikes, cleanSince: tx.now + servedMs });
    if (step) this.impose(tx, step, { reason, matchId }, { score, strikes: strikes - before });
  }

  /** Credits a match, unless they offended in it. */
  credit(tx: Transaction, matchId: string): void {
    if (!isMarked(tx, offenceIn(matchId))) moveScore(tx, this.settings.cleanMatchGain);
  }

  report(tx: Transaction, report: ConductReport, { alias, group }: Participant): void {
    const { matchId, category, comment } = report;
    if (!mark(tx, digest('reporter', alias), MATCH_MEMORY_MS)) {
      const message = 'this player has already reported the other in this match. One is enough.';
      throw new LobbyError('ALREADY_REPORTED', message);
    }
    const counts =
      mark(tx, digest('party', group), MATCH_MEMORY_MS) &&
      Array.from({ length: COUNTED_REPORTS_PER_MATCH }).some((_, nth) =>
        mark(tx, digest('counted', matchId, `${nth}`), MATCH_MEMORY_MS),
      );
    if (counts) moveScore(tx, -this.settings.costs.report);
    note(tx, { type: 'report', reason: category, matchId, detail: comment });
    if (counts) this.weighReports(tx, `reports: ${category}`);
  }

  flag(tx: Transaction, { id, source, verdict, detail }: CheatFlag): void {
    if (!mark(tx, digest('flag', source, id, verdict), MEMORY_MS)) return;
    const score = moveScore(tx, -this.settings.costs.cheat);
    note(tx, { type: 'anti-cheat', reason: verdict, by: source, detail });
    if (verdict !== 'confirmed') return;
    this.impose(tx, this.settings.ladder.at(-1)!, { reason: 'cheating', by: source }, { score });
  }

  impose(
    tx: Transaction,
    step: PenaltyStep,
    why: Pick<AuditEntry, 'reason' | 'matchId' | 'by'>,
    refund: Refund = {},
  ): Penalty {
    const { kind } = step;
    const penalty: Penalty = { id: tx.newId(), kind, reason: why.reason, at: tx.now };
    if (kind !== 'permanent-ban') {
      penalty.until = tx.now + ('durationMs' in step ? step.durationMs : WARNING_SHOWN_MS);
    }
    update(tx, { penalties: [...recordOf(tx).penalties, { penalty, refund }] });
    note(tx, { type: 'penalty', ...why, penalty });
    tx.emit({ type: 'penalty', penalty } satisfies ConductEvent);
    if (stopsQueueing(penalty)) this.bar(tx, penalty.id, { until: penalty.until });
    if (this.settings.onPenalty) tx.startJob(this.announcement, penalty.id, penalty);
    return { ...penalty };
  }

  lift(tx: Transaction, penaltyId: string, ruling: Ruling): boolean {
    const { penalties, cleanSince } = recordOf(tx);
    const lifted = penalties.find(({ penalty }) => penalty.id === penaltyId);
    if (!lifted) return false;
    const { penalty, refund } = lifted;
    update(tx, {
      penalties: penalties.filter((other) => other !== lifted),
      strikes: Math.max(0, recordOf(tx).strikes - (refund.strikes ?? 0)),
      cleanSince: Math.min(cleanSince, tx.now),
    });
    moveScore(tx, refund.score ?? 0);
    note(tx, { type: 'lift', ...ruling, penalty });
    tx.emit({ type: 'lifted', penalty } satisfies ConductEvent);
    return true;
  }

  // Reports never touch `strikes`, so they neither ban nor bring a ban closer.
  private weighReports(tx: Transaction, reason: string): void {
    const reports = [...recordOf(tx).reports.filter((at) => at + MEMORY_MS > tx.now), tx.now];
    if (reports.length < this.settings.reportsPerPenalty) return update(tx, { reports });
    update(tx, { reports: [] });
    const steps = this.upTo('chat-restriction');
    const step = mark(tx, 'warned', MEMORY_MS) ? steps[0] : steps.at(-1);
    if (step) this.impose(tx, step, { reason });
  }

  private strikes(tx: Transaction): number {
    const { strikes, cleanSince } = recordOf(tx);
    const forgiven = Math.floor(Math.max(0, tx.now - cleanSince) / this.settings.forgiveAfterMs);
    return Math.max(0, strikes - forgiven);
  }

  private upTo(ceiling: PenaltyKind): PenaltyStep[] {
    return this.settings.ladder.filter(({ kind }) => severityOf(kind) <= severityOf(ceiling));
  }
}

const offenceIn = (matchId: string): string => digest('offence', matchId);
