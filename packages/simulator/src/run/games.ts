import { DEFAULT_RATING, type Match, type Player } from 'lobby-sdk';
import type { RandomStream } from '../population/random-stream.js';
import type { Account, Accounts } from './accounts.js';
import type { Fairness } from './result.js';
import { shareOf, summarise } from './summary.js';

const SCORE_BINS = 20;

/** The highest and lowest of some numbers. */
class Range {
  low = Infinity;
  high = -Infinity;

  add(value: number): void {
    this.low = Math.min(this.low, value);
    this.high = Math.max(this.high, value);
  }

  get gap(): number {
    return this.high - this.low;
  }
}

/** Plays matches by true skill, and keeps what that shows of fairness. */
export class Games {
  count = 0;
  private readonly spreads: number[] = [];
  private readonly teamGaps: number[] = [];
  private readonly skillGaps: number[] = [];
  private readonly scores: number[] = [];
  private readonly pings: number[] = [];
  private forced = 0;
  private favouriteWins = 0;

  constructor(
    private readonly accounts: Accounts,
    private readonly luck: number,
    private readonly rng: RandomStream,
  ) {}

  /** @returns Each team's rank. */
  play(match: Match, accountOf: (player: Player) => Account): number[] {
    const { quality, region } = match;
    const teams = match.teams.filter((team) => team.length > 0);
    const sides = teams.map((team) => team.map(accountOf));
    const ratings = new Range();
    const teamRatings = new Range();
    const teamSkills = new Range();
    const skills = teams.map((team, side) => {
      let totalRating = 0;
      let totalSkill = 0;
      for (let seat = 0; seat < team.length; seat++) {
        const { rating = DEFAULT_RATING, pings } = team[seat]!;
        const account = sides[side]![seat]!;
        const ping = region === undefined ? undefined : pings?.[region];
        if (typeof ping === 'number') this.pings.push(ping);
        this.accounts.recordRatingError(account, rating);
        ratings.add(rating);
        totalRating += rating;
        totalSkill += account.person.skill;
      }
      teamRatings.add(totalRating / team.length);
      teamSkills.add(totalSkill / team.length);
      return totalSkill / team.length;
    });
    const forms = skills.map((skill) => skill + this.luck * this.rng.normal());
    const ranks = forms.map((form) => forms.reduce((rank, other) => rank + +(other > form), 1));

    this.count++;
    this.spreads.push(quality?.spread ?? ratings.gap);
    this.teamGaps.push(teamRatings.gap);
    this.skillGaps.push(teamSkills.gap);
    if (quality) this.scores.push(quality.score);
    if (quality?.forced) this.forced++;
    if (ranks[skills.indexOf(teamSkills.high)] === 1) this.favouriteWins++;

    if (match.rated && teams.length > 1) this.accounts.rate(sides, ranks);
    // A match that started short may have an empty team, which comes last.
    let played = 0;
    return match.teams.map((team) => (team.length > 0 ? ranks[played++]! : teams.length + 1));
  }

  fairness(): Fairness {
    const scoreCounts = new Array<number>(SCORE_BINS).fill(0);
    for (const score of this.scores)
      scoreCounts[Math.min(SCORE_BINS - 1, Math.floor(score * SCORE_BINS))]!++;
    return {
      spread: summarise(this.spreads),
      teamGap: summarise(this.teamGaps),
      skillGap: summarise(this.skillGaps),
      score: summarise(this.scores),
      scoreCounts,
      forcedShare: shareOf(this.forced, this.count),
      favouriteWinShare: shareOf(this.favouriteWins, this.count),
      pingMs: summarise(this.pings),
    };
  }
}
