import { ANY_TEAM } from './seating.js';

// Packing is NP-hard. Real matches need a handful of steps; past this many, the match waits instead.
const MAX_STEPS = 50_000;

/** Teams for a short match that pass `isEven`. */
export interface EvenSplit {
  /** The team of each ticket, or `ANY_TEAM` for a solo, who takes any place that is left. */
  readonly teams: readonly number[];
  /** The players that each team gets. */
  readonly headcounts: readonly number[];
}

/** What an even split must be like. */
export interface EvenSplitRequest {
  /** The players of each ticket. */
  readonly sizes: readonly number[];
  readonly teamSizes: readonly number[];
  /** Whether to use as many teams as the parties allow, or as few. Two are always used. */
  readonly use: 'most' | 'fewest';
  /** A further test, where parties of one size are not all alike. */
  readonly accepts?: (split: EvenSplit) => boolean;
  /** Is charged with the steps taken. */
  readonly work?: { steps: number };
}

/**
 * Finds an even split onto two teams or more. It first chooses how many teams of each size play,
 * and how many players they share. Evenness then fixes every headcount, and only the parties are
 * left to pack.
 */
export function evenSplit(request: EvenSplitRequest): EvenSplit | undefined {
  const search = new EvenSearch(request);
  const found = search.run();
  if (request.work) request.work.steps += search.steps;
  return found;
}

class EvenSearch {
  steps = 0;
  /** The teams of each configured size, largest size first. */
  private readonly kinds: number[][];
  /** The seats of the largest teams: entry `n` is for `n` of them. */
  private readonly seatsOf = [0];
  /** The tickets that are parties, largest first. */
  private readonly parties: number[];
  private readonly teams: number[];
  private readonly headcounts: number[];
  private space: number[] = [];

  constructor(private readonly request: EvenSplitRequest) {
    const { sizes, teamSizes } = request;
    const bySize = new Map<number, number[]>();
    for (const team of [...teamSizes.keys()].sort((a, b) => teamSizes[b]! - teamSizes[a]!)) {
      const size = teamSizes[team]!;
      if (!bySize.get(size)?.push(team)) bySize.set(size, [team]);
      this.seatsOf.push(this.seatsOf.at(-1)! + size);
    }
    this.kinds = [...bySize.values()];
    this.parties = [...sizes.keys()].filter((ticket) => sizes[ticket]! > 1);
    this.parties.sort((a, b) => sizes[b]! - sizes[a]!);
    this.teams = sizes.map(() => ANY_TEAM);
    this.headcounts = teamSizes.map(() => 0);
    this.steps = 20 + sizes.length + teamSizes.length;
  }

  run(): EvenSplit | undefined {
    const { sizes, teamSizes, use } = this.request;
    const players = sizes.reduce((sum, size) => sum + size, 0);
    const most = Math.min(teamSizes.length, sizes.length);
    for (let nth = 0; nth <= most - 2; nth++) {
      if (this.share(0, 0, use === 'most' ? most - nth : 2 + nth, players))
        return { teams: this.teams, headcounts: this.headcounts };
    }
    return undefined;
  }

  /** Shares `players` between `used` teams of this kind and later ones, which `passed` teams precede. */
  private share(kind: number, passed: number, used: number, players: number): boolean {
    const { kinds, seatsOf, headcounts } = this;
    const seats = (from: number, count: number) => seatsOf[from + count]! - seatsOf[from]!;
    if (!(used <= players && players <= seats(passed, used))) return false;
    const teams = kinds[kind];
    if (!teams) {
      this.space = [...headcounts];
      return this.pack(0);
    }

    const next = passed + teams.length;
    const fewestHere = Math.max(0, used - (headcounts.length - next));
    for (let here = Math.min(used, teams.length); here >= fewestHere; here--) {
      const [ours, theirs] = [seats(passed, here), seats(next, used - here)];
      const low = Math.max(here, players - theirs);
      const high = Math.min(ours, players - (used - here));
      for (const total of outwards((players * ours) / (ours + theirs || 1), low, high)) {
        if ((this.steps += teams.length) > MAX_STEPS) return false;
        teams.forEach((team, at) => {
          headcounts[team] = at < here ? Math.ceil((total - at) / here) : 0;
        });
        if (this.share(kind + 1, next, used - here, players - total)) return true;
      }
    }
    return false;
  }

  /** Largest party first, onto the team with the most space, backing up when stuck. */
  private pack(next: number): boolean {
    const { parties, teams, headcounts, space } = this;
    const { sizes, accepts } = this.request;
    const party = parties[next];
    if (party === undefined) {
      if (accepts) this.steps += 10 * sizes.length;
      return accepts?.({ teams, headcounts }) ?? true;
    }

    const size = sizes[party]!;
    const choices = [...space.keys()].filter((team) => space[team]! >= size);
    choices.sort((a, b) => space[b]! - space[a]!);
    this.steps += 5 + space.length;
    const isBare = (team: number) => space[team] === headcounts[team];
    let last: number | undefined;
    for (const team of choices) {
      if (this.steps > MAX_STEPS) break;
      // Teams with the same space are interchangeable, unless it matters who is on them.
      const isTwin = last !== undefined && space[last] === space[team];
      if (isTwin && (!accepts || (isBare(team) && isBare(last!)))) continue;
      last = team;
      teams[party] = team;
      space[team]! -= size;
      if (this.pack(next + 1)) return true;
      space[team]! += size;
    }
    return false;
  }
}

/** The whole numbers from `low` to `high`, nearest to `ideal` first. */
function* outwards(ideal: number, low: number, high: number): Generator<number> {
  const start = Math.max(low, Math.min(high, Math.round(ideal)));
  for (let away = 0; low <= high && (start + away <= high || start - away >= low); away++) {
    if (start + away <= high) yield start + away;
    if (away > 0 && start - away >= low) yield start - away;
  }
}
