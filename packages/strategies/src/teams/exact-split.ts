import type { Split } from './split.js';

/** What a split costs beyond its team gap; `Infinity` if it is not allowed. */
export type ExtraCost = (teams: readonly number[]) => number;

const MAX_STEPS = 20_000;

/** Whether every way to split this many tickets can be tried in well under a millisecond. */
export function isSmall({ sizes, teamSizes }: Split): boolean {
  return sizes.length <= (teamSizes.length === 2 ? 16 : 12);
}

/**
 * Finds the cheapest split by filling one team at a time. The gap between the teams so far and the
 * mean of everyone left can only grow, which rules out most splits before they are finished.
 */
export class ExactSplit {
  /** The work done by the last `solve`. */
  steps = 0;

  private readonly strength = new Float64Array(16);
  private readonly size = new Int32Array(16);
  private readonly chosen: number[] = [];
  private count = 0;
  private headcounts: readonly number[] = [];
  private extraCost: ExtraCost | undefined;
  private interchangeable = false;
  private widestGap = Infinity;
  private best: number[] | undefined;
  private bestCost = Infinity;

  // The team being filled, and what was known when it was begun.
  private team = 0;
  private restSum = NaN;
  private restPlayers = 0;
  private weakest = NaN;
  private strongest = NaN;

  constructor(private readonly gapPrice: number) {}

  /**
   * @param headcounts - The players that each team gets.
   * @param ordered - Whether it matters which of two equal teams is which.
   */
  solve(
    { ratings, sizes }: Split,
    headcounts: readonly number[],
    extraCost: ExtraCost | undefined,
    ordered: boolean,
    widestGap = Infinity,
  ): number[] | undefined {
    this.count = sizes.length;
    this.headcounts = headcounts;
    this.extraCost = extraCost;
    this.widestGap = widestGap;
    this.interchangeable = !ordered && headcounts.every((players) => players === headcounts[0]);
    this.best = undefined;
    this.bestCost = Infinity;
    this.steps = this.restSum = this.restPlayers = 0;
    this.weakest = Infinity;
    this.strongest = -Infinity;
    for (let at = 0; at < this.count; at++) {
      this.size[at] = sizes[at]!;
      this.restPlayers += sizes[at]!;
      this.restSum += this.strength[at] = ratings[at]! * sizes[at]!;
    }
    this.begin(0, (1 << this.count) - 1);
    return this.best;
  }

  private begin(team: number, free: number): void {
    for (; this.headcounts[team] === 0; team++) this.chosen[team] = 0;
    this.team = team;
    this.chosen[team] = free;
    const seats = this.headcounts[team]!;
    if (seats === this.restPlayers) return this.finish(team);
    // If the teams are interchangeable, this team must take the first free ticket. That avoids
    // trying the same split again with the teams in another order.
    this.fill(this.interchangeable ? free & -free : free, free, free, seats, 0);
  }

  /** Adds one of `options` to the team, and then only tickets that come after it. */
  private fill(options: number, later: number, free: number, seats: number, sum: number): void {
    const players = this.headcounts[this.team]!;
    const { restSum, restPlayers } = this;
    if (++this.steps > MAX_STEPS) return;
    for (; options !== 0 && this.bestCost > 0; options &= options - 1) {
      const bit = options & -options;
      const at = 31 - Math.clz32(bit);
      const left = seats - this.size[at]!;
      const total = sum + this.strength[at]!;
      later ^= bit;
      if (left > 0) {
        if (later !== 0) this.fill(later, later, free ^ bit, left, total);
      } else if (left === 0) {
        const mean = total / players;
        const restMean = (restSum - total) / (restPlayers - players);
        if (Math.abs(mean - restMean) * this.gapPrice < this.bestCost) {
          this.close(free ^ bit, total, mean, restMean);
        }
      }
    }
  }

  private close(free: number, sum: number, mean: number, restMean: number): void {
    const { team, restSum, restPlayers, weakest, strongest } = this;
    const gap = Math.max(strongest, mean, restMean) - Math.min(weakest, mean, restMean);
    if (gap * this.gapPrice >= this.bestCost || gap > this.widestGap) return;
    this.restSum -= sum;
    this.restPlayers -= this.headcounts[team]!;
    this.weakest = Math.min(weakest, mean);
    this.strongest = Math.max(strongest, mean);
    this.begin(team + 1, free);
    this.team = team;
    this.restSum = restSum;
    this.restPlayers = restPlayers;
    this.weakest = weakest;
    this.strongest = strongest;
  }

  private finish(lastTeam: number): void {
    const mean = this.restSum / this.restPlayers;
    const gap = Math.max(this.strongest, mean) - Math.min(this.weakest, mean);
    // `chosen` holds who was free when each team began, so a ticket's team is the last that saw it.
    const teams: number[] = [];
    for (let at = 0; at < this.count; at++) {
      let team = lastTeam;
      while (!(this.chosen[team]! & (1 << at))) team--;
      teams.push(team);
    }
    this.steps += 4;
    const cost = gap * this.gapPrice + (this.extraCost?.(teams) ?? 0);
    if (cost >= this.bestCost) return;
    this.bestCost = cost;
    this.best = teams;
  }
}
