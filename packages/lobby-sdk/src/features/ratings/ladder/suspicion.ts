import type { Rating } from '@lobby-sdk/core';
import { digest } from '@lobby-sdk/core/internal';
import { weighFeeding, type Feeding } from './feeding.js';
import type { Flag } from './model.js';
import { clamp } from './rank.js';
import type { Rules } from './rules.js';
import type { Verdict } from './verdict.js';

// The tests add up log likelihood ratios, match by match, and flag at a threshold (Wald's test).

const MAX_RIVALS = 8;
const MAX_PARTNERS = 8;
// An honest newcomer is given this share of the smurf's gap, since good players are not smurfs.
const HONEST_SHARE = 0.25;
// A boosted party is taken to have this many times the odds that its ratings give it.
const BOOSTED_ODDS = 4;

/** The evidence against one player in one mode. Other players appear only as digests. */
export interface Suspicion {
  /** While the account is new: its first rating, and the log odds that it is a smurf. */
  readonly newcomer?: { readonly from: number; readonly evidence: number };
  /** Recent party members, latest first, with the log odds of boosting. */
  readonly partners?: readonly (readonly [partner: string, evidence: number])[];
  /** The duel opponent whom they have beaten in all their latest matches. */
  readonly streak?: readonly [opponent: string, wins: number];
  /** Their results against the opponents whom they keep meeting. */
  readonly feeding?: Feeding;
}

type Finding = Pick<Flag, 'type' | 'playerIds' | 'as'>;

/** Weighs one more match. `matches` counts those before it. */
export function weigh(
  rules: Rules,
  before: Suspicion,
  verdict: Verdict,
  matches: number,
): [Suspicion, Finding[]] {
  const { smurfs, boosting } = rules;
  const { playerId, contest } = verdict;
  const newcomer = smurfs && matches < smurfs.matches ? before.newcomer : undefined;
  // A match that they played only a part of says little about how strong they are.
  const { abandoned, backfilled } = contest.match;
  if (backfilled.includes(playerId)) return [{ ...before, newcomer }, []];
  const [feeding, feederId] = boosting
    ? weighFeeding(rules, boosting.streak, before.feeding, verdict)
    : [];
  if (abandoned.includes(playerId)) return [{ newcomer, partners: before.partners, feeding }, []];

  const findings: Finding[] = [];
  const pairWith = (other: string, as: Flag['as']): void =>
    void findings.push({ type: 'boosting', playerIds: [playerId, other].sort(), as });
  const after: { -readonly [Key in keyof Suspicion]: Suspicion[Key] } = {};

  if (smurfs && newcomer) {
    const deviation = rules.start.deviation / 7;
    const playingAt = (lead: number): number[] =>
      chances(rules, verdict, { rating: newcomer.from + lead, deviation });
    const gained = logRatio(verdict, playingAt(smurfs.gap), playingAt(smurfs.gap * HONEST_SHARE));
    after.newcomer = { from: newcomer.from, evidence: newcomer.evidence + gained };
    if (after.newcomer.evidence >= Math.log(smurfs.odds))
      findings.push({ type: 'smurf', playerIds: [playerId] });
  }
  if (!boosting) return [after, findings];

  const party = contest.match.parties.find((ids) => ids.includes(playerId)) ?? [];
  const mates = party.filter((id) => id !== playerId).slice(0, MAX_PARTNERS);
  after.partners = before.partners;
  if (mates.length > 0) {
    const fair = chances(rules, verdict, verdict.frozen);
    const boosted = fair.map(
      (chance) => (BOOSTED_ODDS * chance) / (1 + (BOOSTED_ODDS - 1) * chance),
    );
    const gained = logRatio(verdict, boosted, fair);
    const known = new Map(before.partners);
    const latest = mates.map((mate) => {
      const key = digest(mate);
      // Never below zero, so that an honest past cannot hide boosting that starts later.
      const evidence = Math.max(0, (known.get(key) ?? 0) + gained);
      known.delete(key);
      if (evidence < Math.log(boosting.odds)) return [key, evidence] as const;
      pairWith(mate, 'teammates');
      return [key, 0] as const;
    });
    after.partners = [...latest, ...known].slice(0, MAX_PARTNERS);
  }

  if (verdict.outcome === 'win' && contest.match.players.length === 2) {
    const opponent = contest.ids[1 - verdict.team]![0]!;
    const key = digest(opponent);
    after.streak = [key, before.streak?.[0] === key ? before.streak[1] + 1 : 1];
    if (after.streak[1] === boosting.streak) pairWith(opponent, 'opponents');
  }

  after.feeding = feeding;
  // An unbroken streak has already raised the flag for this pair.
  const isFlagged = (after.streak?.[1] ?? 0) >= boosting.streak;
  if (feederId !== undefined && !isFlagged) pairWith(feederId, 'opponents');
  return [after, findings];
}

// A few of the other teams, evenly spread, so that a large match costs no more for each player.
function rivalsOf({ contest, team }: Verdict): number[] {
  const others = contest.teams.length - 1;
  const count = Math.min(others, MAX_RIVALS);
  const rivals = [];
  for (let index = 0; index < count; index++) {
    rivals.push((team + 1 + Math.floor((index * others) / count)) % contest.teams.length);
  }
  return rivals;
}

// The team's chance against each rival, if this player's rating were `skill`.
function chances({ system }: Rules, verdict: Verdict, skill: Rating): number[] {
  const { team, seat, contest } = verdict;
  const { weights, advantage } = contest.conditions;
  const own = contest.teams[team]!.with(seat, skill);
  return rivalsOf(verdict).map((rival) => {
    const [chance] = system.predict([own, contest.teams[rival]!], {
      weights: [weights[team]!, weights[rival]!],
      advantage: [advantage[team]!, advantage[rival]!],
    });
    // No single upset may settle the matter.
    return clamp(chance!, 0.01, 0.99);
  });
}

function logRatio(
  verdict: Verdict,
  guilty: readonly number[],
  innocent: readonly number[],
): number {
  const { ranks } = verdict.contest;
  const ratios = rivalsOf(verdict).map((rival, index) => {
    const score = (Math.sign(ranks[rival]! - ranks[verdict.team]!) + 1) / 2;
    const [p, q] = [guilty[index]!, innocent[index]!];
    return score * Math.log(p / q) + (1 - score) * Math.log((1 - p) / (1 - q));
  });
  return ratios.reduce((sum, ratio) => sum + ratio) / ratios.length;
}

/** The points to add to a gain, for an account that still looks like a smurf. */
export function smurfBonus(
  { smurfs }: Rules,
  { newcomer }: Suspicion,
  rating: number,
  gain: number,
): number {
  if (!smurfs || !newcomer || newcomer.evidence < Math.log(smurfs.odds)) return 0;
  return Math.max(
    0,
    Math.min(gain * (smurfs.acceleration - 1), newcomer.from + smurfs.gap - rating),
  );
}
