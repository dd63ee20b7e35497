import { digest } from '@lobby-sdk/core/internal';
import { clamp } from './rank.js';
import type { Rules } from './rules.js';
import type { Contest, Verdict } from './verdict.js';

// Wald's test on a player's matches against opponents whom they have met lately. Thrown matches soon
// move ratings so far apart that further wins look fair, so each match is judged mostly by the
// ratings from before those meetings.

const MAX_REGULARS = 8;
const MAX_STRANGERS = 16;
const MAX_NEW_IN_A_MATCH = 8;
// A player who is being fed is taken to have this many times the odds that the ratings give.
const FED_ODDS = 5;
// This share of what the ratings have moved is believed, since an honest rating may have been wrong.
const BELIEVED_SHARE = 0.1;
// A flag takes the evidence of this many times `boosting.streak` wins at even odds.
const STREAKS_TO_FLAG = 1.7;
// At this evidence the test starts again, so that an honest past cannot hide feeding that starts later.
const ACQUITTAL = -3;

/** A recent opponent, with both ratings as they were at the first meeting. */
type Opponent = readonly [
  key: string,
  ownRating: number,
  theirRating: number,
  meetings: number,
  wins: number,
  isFlagged?: true,
];

/** The evidence that a few opponents lose to a player on purpose. */
export interface Feeding {
  /** The log odds of it. */
  readonly evidence: number;
  /** Latest first. */
  readonly opponents: readonly Opponent[];
}

interface RatedPlayer {
  readonly id: string;
  readonly team: number;
  readonly seat: number;
}

/** Weighs one more match, and names an opponent to flag, if there is one. */
export function weighFeeding(
  rules: Rules,
  streak: number,
  before: Feeding | undefined,
  verdict: Verdict,
): [Feeding | undefined, feederId?: string] {
  const seats = seatsOf(verdict.contest);
  const known = before?.opponents ?? [];
  const isHere = ([key]: Opponent): boolean =>
    (seats.get(key)?.team ?? verdict.team) !== verdict.team;
  const scoreAgainst = (key: string): number => scoreOf(verdict, seats.get(key)!.team);
  const again = known.filter(isHere).sort((a, b) => b[4] - a[4]);

  let evidence = before?.evidence ?? 0;
  const needed = STREAKS_TO_FLAG * streak * logRatio(1, 0.5);
  if (again[0]) {
    // One opponent stands for the match, so that it counts once however many were met before.
    const [key] = again[0];
    const chance = chanceBefore(rules, verdict, seats.get(key)!.team, again, known);
    evidence = Math.min(needed, evidence + logRatio(scoreAgainst(key), chance));
    if (evidence <= ACQUITTAL) return [undefined];
  }

  let feederId: string | undefined;
  const met = again.map(([key, own, theirs, meetings, earlierWins, isFlagged]): Opponent => {
    const hasWon = scoreAgainst(key) === 1;
    const wins = earlierWins + Number(hasWon);
    // One flag a match keeps a large one from raising hundreds. The others follow at later wins.
    const isFeeder =
      feederId === undefined && !isFlagged && hasWon && evidence >= needed && wins >= streak / 2;
    if (isFeeder) feederId = seats.get(key)!.id;
    return isFlagged || isFeeder
      ? [key, own, theirs, meetings + 1, wins, true]
      : [key, own, theirs, meetings + 1, wins];
  });

  const all = [...met, ...strangersIn(verdict, again), ...known.filter((one) => !isHere(one))];
  // Regulars have places of their own, so that unrelated matches cannot push them out.
  const opponents = [
    ...all.filter(isRegular).slice(0, MAX_REGULARS),
    ...all.filter((one) => !isRegular(one)).slice(0, MAX_STRANGERS),
  ];
  return [{ evidence, opponents }, feederId];
}

const isRegular = ([, , , meetings]: Opponent): boolean => meetings > 1;

const seatsByContest = new WeakMap<Contest, ReadonlyMap<string, RatedPlayer>>();

// Everyone in a match by digest, worked out once for all its players. They are in the order of their
// digests, so that the same few are picked each time that a large group meets.
function seatsOf(contest: Contest): ReadonlyMap<string, RatedPlayer> {
  let seats = seatsByContest.get(contest);
  if (!seats) {
    const entries = contest.ids.flatMap((ids, team) =>
      ids.map((id, seat) => [digest(id).slice(0, 8), { id, team, seat }] as const),
    );
    seats = new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
    seatsByContest.set(contest, seats);
  }
  return seats;
}

function strangersIn(verdict: Verdict, again: readonly Opponent[]): Opponent[] {
  const { contest, frozen } = verdict;
  const strangers: Opponent[] = [];
  for (const [key, { team, seat }] of seatsOf(contest)) {
    if (strangers.length === MAX_NEW_IN_A_MATCH) break;
    if (team === verdict.team || again.some(([other]) => other === key)) continue;
    const theirs = contest.teams[team]![seat]!.rating;
    const wins = Number(scoreOf(verdict, team) === 1);
    strangers.push([key, shorten(frozen.rating), shorten(theirs), 1, wins]);
  }
  return strangers;
}

const shorten = (rating: number): number => Number(rating.toPrecision(5));

// Leaving is a loss, or somebody who quits whenever they are behind would seem never to lose.
function scoreOf({ contest, team, playerId }: Verdict, rival: number): number {
  if (contest.match.abandoned.includes(playerId)) return 0;
  return (Math.sign(contest.ranks[rival]! - contest.ranks[team]!) + 1) / 2;
}

// The chance against a team, with most of what has changed since the first meetings taken back.
function chanceBefore(
  { system }: Rules,
  { contest, team, playerId, frozen }: Verdict,
  rival: number,
  again: readonly Opponent[],
  known: readonly Opponent[],
): number {
  const starts = [...again, ...known.filter(isRegular)].map(([, own]) => own);
  const gain = (frozen.rating - Math.min(...starts)) * (1 - BELIEVED_SHARE);
  // A party has gained together.
  const party = new Set(contest.match.parties.find((ids) => ids.includes(playerId)) ?? [playerId]);
  const own = contest.teams[team]!.map((skill, seat) =>
    party.has(contest.ids[team]![seat]!) ? { ...skill, rating: skill.rating - gain } : skill,
  );
  const theirs = [...contest.teams[rival]!];
  for (const [key, , first] of again) {
    const { team: side, seat } = seatsOf(contest).get(key)!;
    if (side !== rival) continue;
    const skill = theirs[seat]!;
    theirs[seat] = { ...skill, rating: first + (skill.rating - first) * BELIEVED_SHARE };
  }
  const { weights, advantage } = contest.conditions;
  const [chance] = system.predict([own, theirs], {
    weights: [weights[team]!, weights[rival]!],
    advantage: [advantage[team]!, advantage[rival]!],
  });
  // A fed player wins nearly always. A few upsets, which unsettled ratings often bring, are not that.
  return clamp(chance!, 0.5, 0.99);
}

// A win multiplies the likelihood by FED_ODDS, and every result is divided by what keeps the sum at 1.
function logRatio(score: number, fairChance: number): number {
  return score * Math.log(FED_ODDS) - Math.log(1 + (FED_ODDS - 1) * fairChance);
}
