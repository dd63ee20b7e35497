/** A player's estimated skill. Every system defaults to one scale, centred on 1500. */
export interface Rating {
  /** The best estimate. */
  rating: number;
  /** Its standard deviation. */
  deviation: number;
  /** How erratic the player's results are. Only Glicko-2 uses it. */
  volatility?: number;
}

/** What sets one match apart, besides who plays in it. */
export interface MatchConditions {
  /**
   * The share of the match that each player played, from 0 to 1, in the shape of the teams.
   * @defaultValue 1 for everyone
   */
  readonly weights?: readonly (readonly number[])[];
  /**
   * One number a team: the rating points that its side is worth to each of its players, such as
   * `[35, 0]` for moving first.
   * @defaultValue 0 for every team
   */
  readonly advantage?: readonly number[];
}

/** How a match ended, and under which conditions. */
export interface RateOptions extends MatchConditions {
  /** One rank a team: lower is better, equal is a tie. */
  readonly ranks: readonly number[];
}

/** Turns results into ratings. Its methods are pure, and never change what they are given. */
export interface RatingSystem {
  /** The options that `fit` may tune, with their values here. It scales them, and tries -2 to 2 for a 0. */
  readonly tunable?: Readonly<Record<string, number>>;
  /** The rating of a player who has never played. */
  initial(): Rating;
  /** Everyone's rating after a match of two or more teams, in the shape of `teams`. */
  rate(teams: readonly (readonly Rating[])[], options: RateOptions): Rating[][];
  /** Each team's expected share of the win. A tie splits the win, so the shares sum to 1. */
  predict(teams: readonly (readonly Rating[])[], conditions?: MatchConditions): number[];
  /** The same rating after a time without play, which makes it less certain. */
  age(rating: Rating, elapsedMs: number): Rating;
}
