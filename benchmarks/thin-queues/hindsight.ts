import { deviationOf, gapOf, type Arrival } from './play.js';

/** The most even way to split some tickets into two teams of `size`, if there is one. */
function leastGap(tickets: readonly Arrival[], size: number): number {
  let least = Infinity;
  for (let mask = 1; mask < 1 << tickets.length; mask += 2) {
    const side = (bit: number) =>
      tickets.flatMap(({ players }, at) => (((mask >> at) & 1) === bit ? players : []));
    if (side(1).length === size) least = Math.min(least, gapOf([side(0), side(1)]));
  }
  return least;
}

/** Means over the matches of a schedule, and over its players' waits in seconds. */
export interface Outcome {
  gap: number;
  deviation: number;
  wait: number;
}

/**
 * For each price of a second's wait, the schedule that seats all of a short trace at the least team gap plus deviation plus the
 * price of its waits. It knows the future, and tries every way to group the tickets.
 */
export function withHindsight(
  trace: readonly Arrival[],
  size: number,
  prices: readonly number[],
): Outcome[] {
  const groups: (Outcome & { mask: number })[][] = trace.map(() => []);
  function collect(from: number, chosen: number[], players: number): void {
    if (players < 2 * size) {
      for (let at = from; at < trace.length; at++)
        collect(at + 1, [...chosen, at], players + trace[at]!.players.length);
      return;
    }
    const tickets = chosen.map((at) => trace[at]!);
    const gap = players === 2 * size ? leastGap(tickets, size) : Infinity;
    if (gap === Infinity) return;
    const wait =
      tickets.reduce(
        (sum, { at, players }) => sum + players.length * (tickets.at(-1)!.at - at),
        0,
      ) /
      players /
      1000;
    const mask = chosen.reduce((bits, at) => bits | (1 << at), 0);
    groups[chosen[0]!]!.push({
      mask,
      gap,
      wait,
      deviation: deviationOf(tickets.flatMap(({ players }) => players)),
    });
  }
  collect(0, [], 0);

  return prices.map((price) => {
    const known = new Map([[0, { cost: 0, matches: [] as Outcome[] }]]);
    function solve(left: number): { cost: number; matches: Outcome[] } {
      let best = known.get(left);
      if (best) return best;
      best = { cost: Infinity, matches: [] };
      for (const group of groups[Math.log2(left & -left)]!) {
        if (group.mask & ~left) continue;
        const rest = solve(left ^ group.mask);
        const cost = rest.cost + group.gap + group.deviation + price * group.wait;
        if (cost < best.cost) best = { cost, matches: [group, ...rest.matches] };
      }
      known.set(left, best);
      return best;
    }
    const { matches } = solve(2 ** trace.length - 1);
    const meanOf = (key: keyof Outcome) =>
      matches.reduce((sum, match) => sum + match[key], 0) / matches.length;
    return { gap: meanOf('gap'), deviation: meanOf('deviation'), wait: meanOf('wait') };
  });
}
