import type { Opening, Proposal, SearchView, Strategy, Ticket } from '@lobby-sdk/core';
import { checkProposal, ticketsOf } from './proposal.js';
import { demand, frozen, playersIn, repeatably, type Scene } from './scene.js';

const MAX_YIELDS = 100_000;

/** Searches a queue, then what is left of it with seats to backfill. Returns the matches seen. */
export function checkSearch(strategy: Strategy, scene: Scene): number {
  const { mode, now } = scene;
  const tickets = scene.tickets(scene.below(5 * mode.capacity));
  const roomsAvailable = scene.pick([Infinity, Infinity, Infinity, 1, 0]);
  const view: SearchView = frozen({ now, mode, tickets, openings: [], roomsAvailable });
  const matches = checkPass(strategy, view);

  const matched = new Set(matches.flatMap(ticketsOf));
  const left = { ...view, tickets: tickets.filter((ticket) => !matched.has(ticket)) };
  checkPass(strategy, frozen(left));
  for (const ticket of left.tickets.slice(0, 3)) checkExplain(strategy, ticket, left);

  const openings = matches.slice(0, 2).flatMap((match, at) => abandon(match, `room-${at}`, scene));
  if (openings.length > 0) {
    // Each leaver queues again at once, and must not be sent back.
    const leavers = [...matched].filter(({ players }) =>
      openings.some(({ abandoned }) => abandoned.includes(players[0]!.id)),
    );
    const waiting = new Set([...leavers, ...left.tickets]);
    const queue = tickets.filter((ticket) => waiting.has(ticket));
    checkPass(strategy, frozen({ ...view, tickets: queue, openings }));
  }
  return matches.length;
}

function checkPass(strategy: Strategy, view: SearchView): Proposal[] {
  const { proposals, nextRunAt } = repeatably('search', () => run(strategy, view));
  for (const proposal of proposals) checkProposal(proposal, view);

  const used = proposals.flatMap(ticketsOf);
  demand(new Set(used).size === used.length, 'search proposed a ticket twice in one pass');
  const fresh = proposals.filter(({ roomId }) => roomId === undefined);
  demand(fresh.length <= view.roomsAvailable, 'search proposed more matches than roomsAvailable');
  for (const { roomId, free } of view.openings) {
    const joining = proposals.filter((proposal) => proposal.roomId === roomId).flatMap(ticketsOf);
    const seats = free.reduce((sum, count) => sum + count);
    demand(playersIn(joining).length <= seats, 'search overfilled an opening');
  }

  if (nextRunAt !== undefined && nextRunAt > view.now + 1 && proposals.length === 0) {
    const later = { ...view, now: Math.min(nextRunAt - 1, view.now + 500_000) };
    demand(
      run(strategy, frozen(later)).proposals.length === 0,
      'search finds a match before its own nextRunAt, which the lobby would sleep through',
    );
  }
  return fresh;
}

function run(strategy: Strategy, view: SearchView): { proposals: Proposal[]; nextRunAt?: number } {
  const search = strategy.search!(view);
  demand(
    typeof search?.[Symbol.iterator] === 'function' && search.next,
    'search is no generator. Write it as *search(view), without async',
  );
  const proposals: Proposal[] = [];
  for (let yields = 0; ; yields++) {
    demand(yields < MAX_YIELDS, 'search does not end');
    const { done, value } = search.next();
    if (!done) {
      if (value !== undefined) proposals.push(value);
      continue;
    }
    if (value === undefined) return { proposals };
    const { nextRunAt } = value;
    demand(typeof nextRunAt === 'number' && !Number.isNaN(nextRunAt), 'nextRunAt is no time');
    return { proposals, nextRunAt };
  }
}

function checkExplain(strategy: Strategy, ticket: Ticket, view: SearchView): void {
  if (!strategy.explain) return;
  const reasons = repeatably('explain', () => strategy.explain!(ticket, view));
  demand(typeof reasons === 'object' && reasons, 'explain must return an object');
  const { window = 0, pingMs = 0, compatible = 0, relaxesAt = Infinity } = reasons;
  demand(window >= 0 && pingMs >= 0 && compatible >= 0, 'explain gave a figure below 0, or NaN');
  const others = playersIn(view.tickets).length - ticket.players.length;
  demand(compatible <= others, 'explain counts more compatible players than there are others');
  demand(relaxesAt > view.now, 'explain gave a relaxesAt that is not in the future');
}

/** The opening that a match becomes when one of its tickets leaves. */
function abandon(match: Proposal, roomId: string, { mode, ...scene }: Scene): Opening[] {
  if (mode.teams && !match.teams) return [];
  const tickets = ticketsOf(match);
  const leaver = tickets[Math.floor(scene.random() * tickets.length)]!;
  const teams = (mode.teams ? match.teams! : [tickets]).map((team) =>
    team.filter((ticket) => ticket !== leaver),
  );
  const abandoned = leaver.players.map(({ id }) => id);
  const free = teams.map(
    (team, at) => (mode.teams?.[at] ?? mode.capacity) - playersIn(team).length,
  );
  const roles = match.roles && new Map([...match.roles].filter(([id]) => !abandoned.includes(id)));
  return [{ roomId, teams, free, abandoned, region: match.region, roles }];
}
