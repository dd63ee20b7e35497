import { ascending } from 'd3-array';
import { HOUR_MS, type Arrival } from '../population/arrival.js';
import { ratingBands, type RatingBands } from './rating-bands.js';
import type { Group, Outcomes, SimulationResult } from './result.js';
import { summarise } from './summary.js';

/** How a visit ended. */
export type VisitOutcome = 'matched' | 'gaveUp' | 'expired' | 'declined' | 'refused' | 'repeated';

type Breakdowns = Pick<
  SimulationResult,
  `by${'Rating' | 'Region' | 'PartySize' | 'Mode' | 'Hour'}`
>;

/** What became of every player, in columns, since there may be millions. */
export class OutcomeLog {
  private readonly arrivals: Arrival[] = [];
  private readonly ratings: number[] = [];
  private readonly outcomes: VisitOutcome[] = [];
  private readonly waits: number[] = [];

  private readonly bands: RatingBands;

  constructor(expected: readonly Arrival[]) {
    this.bands = ratingBands(expected);
  }

  add(arrival: Arrival, rating: number, outcome: VisitOutcome, waitMs: number): void {
    this.arrivals.push(arrival);
    this.ratings.push(rating);
    this.outcomes.push(outcome);
    this.waits.push(waitMs);
  }

  total(): Outcomes {
    const { group, ...outcomes } = this.groupBy(() => '')[0]!;
    return outcomes;
  }

  breakdowns(): Breakdowns {
    const { arrivals, ratings, bands } = this;
    return {
      byRating: this.groupBy((at) => bands.bandOf(ratings[at]!), bands.nameOf),
      byRegion: this.groupBy((at) => arrivals[at]!.region),
      byPartySize: this.groupBy((at) => arrivals[at]!.people.length),
      byMode: this.groupBy((at) => arrivals[at]!.mode),
      byHour: this.groupBy((at) => ((Math.floor(arrivals[at]!.at / HOUR_MS) % 24) + 24) % 24),
    };
  }

  private groupBy<Key extends string | number>(
    keyOf: (player: number) => Key | undefined,
    label: (key: Key) => string = String,
  ): Group[] {
    const groups = new Map<Key, { counts: Omit<Outcomes, 'waitMs'>; waits: number[] }>();
    this.outcomes.forEach((outcome, player) => {
      const key = keyOf(player);
      if (key === undefined) return;
      let group = groups.get(key);
      if (!group) {
        const counts = {
          players: 0,
          matched: 0,
          gaveUp: 0,
          expired: 0,
          declined: 0,
          refused: 0,
          repeated: 0,
        };
        groups.set(key, (group = { counts, waits: [] }));
      }
      group.counts.players++;
      group.counts[outcome]++;
      if (outcome === 'matched') group.waits.push(this.waits[player]!);
    });
    return [...groups]
      .sort(([a], [b]) => ascending(a, b))
      .map(([key, { counts, waits }]) => ({
        group: label(key),
        ...counts,
        waitMs: summarise(waits),
      }));
  }
}
