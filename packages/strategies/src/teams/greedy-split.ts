import { ANY_TEAM } from './seating.js';
import { ANY_ROLE, headcounts, roleSeatsLeft, type Split } from './split.js';

const MAX_SWAPS_TRIED = 40_000;

/** Splits a match of any size: deals out the solos, then swaps like for like while that helps. */
export function greedySplit(split: Split): number[] {
  const teams = dealSolos(split);
  swapTowardsBalance(split, teams);
  return teams;
}

/** How many teams a match needs: all when it is full, and as few as hold it when it is short. */
export function teamsInUse({ sizes, teamSizes }: Split): number {
  let players = sizes.reduce((sum, size) => sum + size, 0);
  let used = 0;
  while (used < teamSizes.length && (players > 0 || used < 2)) players -= teamSizes[used++]!;
  return used;
}

function dealSolos(split: Split): number[] {
  const { ratings, teamSizes, wishes, roles, roleSeats } = split;
  const teams = [...split.teams];
  const players = headcounts(split, teams);
  const seatsLeft = roleSeatsLeft(split, teams);
  const roleCount = roleSeats.length / teamSizes.length;
  const used = teamsInUse(split);
  const roleOf = (at: number) => roles?.[at]![0] ?? ANY_ROLE;
  const hasSeat = (team: number, role: number) =>
    players[team]! < teamSizes[team]! &&
    (role === ANY_ROLE || seatsLeft[team * roleCount + role]! > 0);
  const fullness = (team: number) =>
    team >= used && players[team] === 0 ? 1 : players[team]! / teamSizes[team]!;

  const friends: (number[] | undefined)[] = teams.map(() => undefined);
  for (const [a, b] of wishes) {
    (friends[a] ??= []).push(b);
    (friends[b] ??= []).push(a);
  }
  // Those who take any role go last, so that they cannot use up a seat that another needs.
  const turn = (at: number) => (roleOf(at) === ANY_ROLE ? 2 : 0) + (friends[at] ? 0 : 1);
  const solos = [...teams.keys()].filter((at) => teams[at] === ANY_TEAM);
  solos.sort((a, b) => turn(a) - turn(b) || ratings[b]! - ratings[a]!);

  for (const solo of solos) {
    const role = roleOf(solo);
    let best = ANY_TEAM;
    for (let team = 0; team < teamSizes.length; team++) {
      if (hasSeat(team, role) && (best === ANY_TEAM || fullness(team) < fullness(best)))
        best = team;
    }
    for (const friend of friends[solo] ?? []) {
      const team = teams[friend]!;
      if (team !== ANY_TEAM && hasSeat(team, role) && players[team]! * used < teams.length) {
        best = team;
      }
    }
    teams[solo] = best;
    players[best]!++;
    if (role !== ANY_ROLE) seatsLeft[best * roleCount + role]!--;
  }
  return teams;
}

// Each swap lowers the sum of the squared distances of the teams' means from the match's.
function swapTowardsBalance(split: Split, teams: number[]): void {
  const { ratings, sizes, roles, pinned, wishes } = split;
  const players = headcounts(split, teams);
  const means = players.map(() => 0);
  teams.forEach((team, at) => (means[team]! += (ratings[at]! * sizes[at]!) / players[team]!));
  const together = new Set<number>();
  for (const [a, b] of wishes) if (teams[a] === teams[b]) together.add(a).add(b);
  const movable = [...teams.keys()].filter((at) => at >= pinned && !together.has(at));
  const kinds = sizes.map((size, at) => roles?.[at]!.toSorted().join() ?? size);

  for (let sweep = 0, tried = 0, improved = true; improved; sweep++) {
    improved = false;
    for (let next = 0; next < movable.length && tried < MAX_SWAPS_TRIED; next++) {
      const a = movable[next]!;
      const from = teams[a]!;
      let partner = -1;
      // Evenly spaced ratings can trap the search, so one sweep also takes swaps that gain nothing.
      let bestGain = sweep === 1 ? -1e-9 : 1e-9;
      tried += movable.length;
      for (const b of movable) {
        const to = teams[b]!;
        if (to === from || kinds[a] !== kinds[b]) continue;
        const moved = (ratings[a]! - ratings[b]!) * sizes[a]!;
        const shift = moved / players[from]! + moved / players[to]!;
        const gain = moved * (2 * (means[from]! - means[to]!) - shift);
        if (gain <= bestGain || moved === 0) continue;
        bestGain = gain;
        partner = b;
      }
      if (partner < 0) continue;
      const to = teams[partner]!;
      const moved = (ratings[a]! - ratings[partner]!) * sizes[a]!;
      means[from]! -= moved / players[from]!;
      means[to]! += moved / players[to]!;
      teams[a] = to;
      teams[partner] = from;
      improved = true;
    }
  }
}
