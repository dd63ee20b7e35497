/** Tickets to be put into teams. The lists run in step, one entry a ticket. */
export interface Split {
  readonly ratings: readonly number[];
  readonly sizes: readonly number[];
  /** A team for each ticket that is known to work, or `ANY_TEAM` for a solo. */
  readonly teams: readonly number[];
  readonly teamSizes: readonly number[];
  /** How many tickets, from the front, are already playing and cannot change team. */
  readonly pinned: number;
  /** Pairs of tickets that would like to share a team. */
  readonly wishes: readonly (readonly [number, number])[];
  /** The role of each ticket's players, where there are roles. `ANY_ROLE` takes what is left. */
  readonly roles: readonly (readonly number[])[] | undefined;
  /** The seats of each role in each team, as `team * roles + role`. */
  readonly roleSeats: readonly number[];
}

/** The role of a solo player who has no preference. */
export const ANY_ROLE = -1;

/** The players on each team. */
export function headcounts({ sizes, teamSizes }: Split, teams: readonly number[]): number[] {
  const counts = teamSizes.map(() => 0);
  for (let at = 0; at < teams.length; at++) if (teams[at]! >= 0) counts[teams[at]!]! += sizes[at]!;
  return counts;
}

/** The strongest team's mean rating minus the weakest's. Empty teams do not count. */
export function teamGapOf({ ratings, sizes, teamSizes }: Split, teams: readonly number[]): number {
  let weakest = Infinity;
  let strongest = -Infinity;
  for (let team = 0; team < teamSizes.length; team++) {
    let sum = 0;
    let players = 0;
    for (let at = 0; at < teams.length; at++) {
      if (teams[at] !== team) continue;
      sum += ratings[at]! * sizes[at]!;
      players += sizes[at]!;
    }
    if (players === 0) continue;
    weakest = Math.min(weakest, sum / players);
    strongest = Math.max(strongest, sum / players);
  }
  return strongest - weakest;
}

/** The seats left for each role of each team, as `team * roles + role`. Negative if overfilled. */
export function roleSeatsLeft(split: Split, teams: readonly number[]): number[] {
  const { roles, roleSeats, teamSizes } = split;
  const left = roleSeats.slice();
  const roleCount = left.length / teamSizes.length;
  for (let at = 0; roles && at < teams.length; at++) {
    if (teams[at]! < 0) continue;
    for (const role of roles[at]!) {
      if (role !== ANY_ROLE) left[teams[at]! * roleCount + role]!--;
    }
  }
  return left;
}
