import type { Delivery, Table, Transaction } from '@lobby-sdk/core';
import { digest } from '@lobby-sdk/core/internal';
import type { Outcome } from '../../../index.js';
import { DAY_MS } from '../systems/scale.js';
import { applyDodge, applyVerdict, type Step } from './change.js';
import type { Flag, ImportedRating, LadderExport, RatingChange } from './model.js';
import { placeAt } from './rank.js';
import { inSeason, newRecord, toStanding, type ModeRecord } from './record.js';
import type { Rules } from './rules.js';
import { weigh } from './suspicion.js';
import { ratingOn, type Verdict } from './verdict.js';

// Each player has a partition of their own. These are its tables, and the commands on them.

/** Longer than a released match can wait for its result by default. */
const ERASURE_KEPT_MS = 32 * DAY_MS;

/** A rating change with the flags that it raised, so that a repeat can still announce them. */
interface Entry {
  readonly order: number;
  readonly change: RatingChange;
  readonly flags: readonly Flag[];
}

/** By mode. */
export const records: Table<ModeRecord> = { name: 'modes' };
/** By match id. */
const history: Table<Entry> = { name: 'changes' };
const dodges: Table<readonly number[]> = { name: 'dodges' };
/** The digests of the player's link keys, oldest first. */
export const linkKeys: Table<readonly string[]> = { name: 'linkKeys' };
const personal = [records, history, dodges, linkKeys] as Table<unknown>[];

/** When the player was erased. It keeps a result that is still on its way from bringing them back. */
export const erasure: Table<number> = {
  name: 'erasure',
  deadline: {
    dueAt: (at) => at + ERASURE_KEPT_MS,
    onDue(tx) {
      if (personal.some((table) => tx.count(table) > 0)) tx.delete(erasure, '');
      else tx.erase();
    },
  },
};

export function profileKey(playerId: string): string {
  return `player:${digest(playerId)}`;
}

/** What a result did to a profile. */
export interface Receipt {
  /** Whether this very delivery applied it. */
  readonly isFirst: boolean;
  /** How far it moved the rating, if this delivery did. */
  readonly delta: number | undefined;
  readonly flags: readonly Flag[];
}

export function recordResult(
  tx: Transaction,
  rules: Rules,
  verdict: Verdict,
  delivery: Delivery,
): Receipt {
  const { match } = verdict.contest;
  const isFirst = tx.once(delivery);
  if (isFirst && !wasErasedSince(tx, match.startedAt)) {
    save(tx, rules, applyVerdict(rules, tx.get(records, match.mode), verdict));
  }
  const entry = tx.get(history, match.id);
  return { isFirst, delta: isFirst ? entry?.change.delta : undefined, flags: entry?.flags ?? [] };
}

/** Adds an unrated match to the evidence of boosting, and changes nothing else. */
export function recordEvidence(
  tx: Transaction,
  rules: Rules,
  verdict: Verdict,
  delivery: Delivery,
): Receipt {
  const { id: matchId, mode, startedAt } = verdict.contest.match;
  const old = tx.get(records, mode);
  const isFirst = old !== undefined && tx.once(delivery) && !wasErasedSince(tx, startedAt);
  if (!isFirst) return { isFirst, delta: undefined, flags: [] };
  const [weighed, findings] = weigh(
    { ...rules, smurfs: undefined },
    old.suspicion,
    verdict,
    old.matches,
  );
  const flags = findings.map((finding) => ({ ...finding, mode, matchId }));
  tx.put(records, mode, {
    ...old,
    suspicion: { ...weighed, newcomer: old.suspicion.newcomer },
    flags: [...new Set([...old.flags, ...flags.map(({ type }) => type)])],
  });
  return { isFirst, delta: undefined, flags };
}

export function recordDodge(
  tx: Transaction,
  rules: Rules,
  playerId: string,
  outcome: Outcome,
  delivery: Delivery,
): void {
  const { match, at } = outcome;
  if (!rules.dodges || !tx.once(delivery) || wasErasedSince(tx, match.startedAt)) return;
  const { cost, free, withinMs } = rules.dodges;
  const recent = (tx.get(dodges, '') ?? []).filter((time) => time > at - withinMs);
  tx.put(dodges, '', [...recent, at].slice(-free - 1));
  if (recent.length < free) return;
  const frozen = ratingOn(
    rules,
    match.players.find(({ id }) => id === playerId)!,
  );
  save(tx, rules, applyDodge(rules, tx.get(records, match.mode), { match, at, frozen, cost }));
}

function wasErasedSince(tx: Transaction, time: number): boolean {
  return time < (tx.get(erasure, '') ?? -Infinity);
}

function save(tx: Transaction, rules: Rules, { record, change, flags }: Step): void {
  const entries = newestFirst(tx);
  for (const old of entries.slice(rules.historySize - 1)) tx.delete(history, old.change.matchId);
  tx.put(history, change.matchId, { order: (entries[0]?.order ?? 0) + 1, change, flags });
  tx.put(records, change.mode, record);
}

function newestFirst(tx: Transaction): Entry[] {
  return Array.from(tx.entries(history), ([, entry]) => entry).sort((a, b) => b.order - a.order);
}

export function changesOf(tx: Transaction): RatingChange[] {
  return newestFirst(tx).map(({ change }) => change);
}

export function changeOf(tx: Transaction, matchId: string): RatingChange | undefined {
  return tx.get(history, matchId)?.change;
}

/** Replaces one mode's rating. The player counts as placed, and not as new. */
export function importRating(
  tx: Transaction,
  rules: Rules,
  mode: string,
  given: ImportedRating,
): void {
  const { playerId: id, rating, deviation = rules.start.deviation / 2, volatility } = given;
  const skill = ratingOn(rules, { id, rating, deviation, volatility });
  const old = inSeason(rules, tx.get(records, mode) ?? newRecord(rules, skill, tx.now), tx.now);
  tx.put(records, mode, {
    ...old,
    skill,
    playedAt: tx.now,
    asOf: tx.now,
    matches: given.matches ?? old.matches,
    placementsLeft: 0,
    display: placeAt(rules, rating),
    suspicion: {},
  });
}

export function exportProfile(tx: Transaction, rules: Rules, playerId: string): LadderExport {
  const standings = [...tx.entries(records)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([mode, record]) => [mode, toStanding(rules, record, tx.now)] as const);
  return {
    ratings: standings.map(([mode, { rating, deviation, volatility, matches }]) => ({
      playerId,
      mode,
      rating,
      deviation,
      ...(volatility !== undefined && { volatility }),
      matches,
    })),
    standings: Object.fromEntries(standings),
    changes: changesOf(tx),
    dodgedAt: [...(tx.get(dodges, '') ?? [])],
    linkKeys: [...(tx.get(linkKeys, '') ?? [])],
  };
}

export function markErased(tx: Transaction): void {
  for (const table of personal) for (const [key] of [...tx.entries(table)]) tx.delete(table, key);
  tx.put(erasure, '', tx.now);
}
