import type { Player, Ticket } from 'lobby-sdk';

/** The rules of a small pool, stated without the searcher. */
export interface PoolRules {
  teams: readonly number[];
  roles?: Readonly<Record<string, number>>;
  windowOf(ticket: Ticket): number;
}

export function ratingOf({ players }: Ticket): number {
  const ratings = players.map((player) => player.rating ?? 1500);
  const mean = ratings.reduce((sum, rating) => sum + rating) / ratings.length;
  return mean + 0.25 * (Math.max(...ratings) - mean);
}

export function spreadOf(tickets: readonly Ticket[]): number {
  const ratings = tickets.map(ratingOf);
  return Math.max(...ratings) - Math.min(...ratings);
}

export function teamGapOf(teams: readonly (readonly Ticket[])[]): number {
  const means = teams.map(
    (team) =>
      team.reduce((sum, ticket) => sum + ratingOf(ticket) * ticket.players.length, 0) /
      playersOf(team).length,
  );
  return Math.max(...means) - Math.min(...means);
}

export function playersOf(tickets: readonly Ticket[]): Player[] {
  return tickets.flatMap((ticket) => ticket.players);
}

/** Whether each player can have a seat in a role they play. */
export function canCast(players: readonly Player[], seats: Record<string, number>): boolean {
  const [player, ...rest] = players;
  if (!player) return true;
  return (player.roles ?? Object.keys(seats)).some(
    (role) => seats[role]! > 0 && canCast(rest, { ...seats, [role]: seats[role]! - 1 }),
  );
}

/** Every way to put the tickets into teams that are not overfull and whose roles can be cast. */
export function* splitsOf(
  tickets: readonly Ticket[],
  rules: Pick<PoolRules, 'teams' | 'roles'>,
  teams: Ticket[][] = rules.teams.map(() => []),
): Generator<Ticket[][]> {
  const [ticket, ...rest] = tickets;
  if (!ticket) return yield teams;
  for (const [at, size] of rules.teams.entries()) {
    const team = [...teams[at]!, ticket];
    const players = playersOf(team);
    if (players.length > size || (rules.roles && !canCast(players, rules.roles))) continue;
    yield* splitsOf(rest, rules, teams.with(at, team));
  }
}

/** The most matches that the pool can make at once, found by trying every subset. */
export function mostMatches(pool: readonly Ticket[], rules: PoolRules): number {
  const capacity = rules.teams.reduce((sum, size) => sum + size);
  const valid: number[] = [];
  const grow = (from: number, tickets: Ticket[], subset: number, players: number): void => {
    const spread = spreadOf(tickets);
    if (players > capacity || tickets.some((ticket) => spread > rules.windowOf(ticket))) return;
    if (players === capacity && !splitsOf(tickets, rules).next().done) valid.push(subset);
    for (let at = from; at < pool.length; at++) {
      const ticket = pool[at]!;
      grow(at + 1, [...tickets, ticket], subset | (1 << at), players + ticket.players.length);
    }
  };
  grow(0, [], 0, 0);

  const known = new Map<number, number>();
  const most = (used: number): number => {
    let best = known.get(used);
    if (best !== undefined) return best;
    best = 0;
    for (const subset of valid)
      if (!(subset & used)) best = Math.max(best, 1 + most(used | subset));
    known.set(used, best);
    return best;
  };
  return most(0);
}
