import { ascending } from 'd3-array';
import { DEFAULT_RATING, type Match, type Player, type Rating, type RatingSystem } from 'lobby-sdk';
import type { Person } from '../population/arrival.js';
import type { Dice } from '../population/dice.js';
import type { Fairness, RatingError } from './result.js';
import { rounded, shareOf, summarise } from './summary.js';

const SCORE_BINS = 20;
const TRACKED_MATCHES = 50;

const gapOf = (values: readonly number[]): number => Math.max(...values) - Math.min(...values);
const ratingOf = ({ rating }: Player): number => rating ?? DEFAULT_RATING;
const meanOf = (team: readonly Player[], value: (player: Player) => number): number =>
  team.reduce((sum, player) => sum + value(player), 0) / team.length;

/** Plays matches by true skill, rates their players, and keeps what that shows of fairness. */
export class Games {
  private count = 0;
  private readonly accounts = new Map<Person, { rating: Rating; matches: number }>();
  private readonly errors = new Map<RatingError['kind'], { total: number; count: number }[]>();
  private readonly spreads: number[] = [];
  private readonly teamGaps: number[] = [];
  private readonly skillGaps: number[] = [];
  private readonly scores: number[] = [];
  private readonly pings: number[] = [];
  private forced = 0;
  private favouriteWins = 0;

  constructor(
    private readonly system: RatingSystem,
    private readonly luck: number,
    private readonly dice: Dice,
  ) {}

  /** What a person would queue with now. */
  ratingOf(person: Person): Pick<Player, 'rating' | 'deviation'> {
    return person.kind === 'logged' ? person : this.accountOf(person).rating;
  }

  /** @returns Each team's rank. */
  play(match: Match, personOf: (player: Player) => Person): number[] {
    const { players, quality, region } = match;
    const teams = match.teams.filter((team) => team.length > 0);
    const skills = teams.map((team) => meanOf(team, (player) => personOf(player).skill));
    const forms = skills.map((skill) => skill + this.luck * this.dice.normal());
    const ranks = forms.map((form) => 1 + forms.filter((other) => other > form).length);

    this.count++;
    this.spreads.push(quality?.spread ?? gapOf(players.map(ratingOf)));
    this.teamGaps.push(gapOf(teams.map((team) => meanOf(team, ratingOf))));
    this.skillGaps.push(gapOf(skills));
    if (quality) this.scores.push(quality.score);
    if (quality?.forced) this.forced++;
    if (ranks[skills.indexOf(Math.max(...skills))] === 1) this.favouriteWins++;
    for (const player of players) {
      const ping = region === undefined ? undefined : player.pings?.[region];
      if (typeof ping === 'number') this.pings.push(ping);
      this.judgeRating(personOf(player), ratingOf(player));
    }

    if (match.rated && teams.length > 1)
      this.rate(
        teams.map((team) => team.map(personOf)),
        ranks,
      );
    // A match that started short may have an empty team, which comes last.
    return match.teams.map((team) => ranks[teams.indexOf(team)] ?? teams.length + 1);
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

  ratingError(): RatingError[] {
    return [...this.errors]
      .sort(([a], [b]) => ascending(a, b))
      .flatMap(([kind, steps]) =>
        steps.flatMap(({ total, count }, matches) => ({
          kind,
          matches,
          error: rounded(total / count),
        })),
      );
  }

  private rate(teams: Person[][], ranks: number[]): void {
    if (teams[0]![0]!.kind === 'logged') return;
    const accounts = teams.map((team) => team.map((person) => this.accountOf(person)));
    const before = accounts.map((team) => team.map(({ rating }) => rating));
    this.system
      .rate(before, { ranks })
      .forEach((team, side) =>
        team.forEach((rating, seat) => (accounts[side]![seat]!.rating = rating)),
      );
  }

  // By the rating on the match, so that one supplied by a plugin is judged too.
  private judgeRating(person: Person, rating: number): void {
    if (person.kind === 'logged') return;
    const played = this.accountOf(person).matches++;
    if (played >= TRACKED_MATCHES) return;
    if (!this.errors.has(person.kind)) this.errors.set(person.kind, []);
    const step = (this.errors.get(person.kind)![played] ??= { total: 0, count: 0 });
    step.total += Math.abs(rating - person.skill);
    step.count++;
  }

  private accountOf(person: Person): { rating: Rating; matches: number } {
    let account = this.accounts.get(person);
    if (account) return account;
    const { rating, deviation = 0 } = person;
    const initial = this.system.initial();
    account = {
      rating: rating === undefined ? initial : { ...initial, rating, deviation },
      matches: 0,
    };
    this.accounts.set(person, account);
    return account;
  }
}
