import { waitedMs, type Proposal, type Strategy, type Ticket } from 'lobby-sdk';
import { playersOf, ratingOf } from './brute-force.js';
import { windowAfter } from './small-pools.js';

/**
 * The usual way to build a match, for two teams: the oldest ticket takes the next oldest that keep
 * the spread within every window, and a snake draft splits them. Parties are drafted first.
 */
export function firstFit(): Strategy {
  return {
    name: 'firstFit',
    *search({ now, mode, tickets }): Generator<Proposal, void> {
      const queue = tickets.map((ticket) => ({
        ticket,
        rating: ratingOf(ticket),
        window: windowAfter(waitedMs(ticket, now)),
        taken: false,
      }));
      for (const [first, oldest] of queue.entries()) {
        const group: typeof queue = [];
        let [low, high, window, players] = [oldest.rating, oldest.rating, oldest.window, 0];
        for (let at = first; !oldest.taken && at < queue.length; at++) {
          const entry = queue[at]!;
          const size = entry.ticket.players.length;
          const spread = Math.max(high, entry.rating) - Math.min(low, entry.rating);
          if (entry.taken || spread > Math.min(window, entry.window)) continue;
          const teams = snakeDraft(
            [...group, entry].map((member) => member.ticket),
            mode.teams!,
          );
          if (!teams) continue;
          group.push(entry);
          low = Math.min(low, entry.rating);
          high = Math.max(high, entry.rating);
          window = Math.min(window, entry.window);
          if ((players += size) < mode.capacity) continue;
          for (const member of group) member.taken = true;
          yield { teams };
        }
      }
    },
  };
}

function snakeDraft(tickets: Ticket[], sizes: readonly number[]): Ticket[][] | undefined {
  const teams: Ticket[][] = [[], []];
  tickets.sort((a, b) => b.players.length - a.players.length || ratingOf(b) - ratingOf(a));
  for (const [pick, ticket] of tickets.entries()) {
    const turn = ((pick + 1) >> 1) % 2;
    const fits = (team: number) =>
      playersOf(teams[team]!).length + ticket.players.length <= sizes[team]!;
    const team = [turn, 1 - turn].find(fits);
    if (team === undefined) return undefined;
    teams[team]!.push(ticket);
  }
  return teams;
}
