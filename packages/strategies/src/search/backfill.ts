import type { Opening, Proposal, Ticket } from '@lobby-sdk/core';
import { Seating } from '../teams/seating.js';
import { GroupFinder } from './group-finder.js';
import { LaneIndexes } from './lane-indexes.js';
import type { Group } from './lineup-builder.js';
import { affordableSpread } from './match-cost.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

/** Offers the seats of running matches to waiting tickets, longest wait first. */
export function* fillOpenings(plan: Plan): Generator<Proposal | undefined, void> {
  const { table, pace } = plan;
  const indexes = new LaneIndexes(plan);
  let row = table.waiting;
  for (const opening of table.view.openings) {
    const playing: number[] = [];
    for (const ticket of opening.teams.flat()) {
      pace.steps += table.enterPlaying(row, ticket, opening);
      playing.push(row++);
      if (pace.due()) yield;
    }
    pace.steps += 200;
    const group = yield* groupFor(plan, opening, playing, indexes);
    const lineup = group && plan.lineupBuilder.build(group);
    if (lineup) {
      const joining = group.members.slice(playing.length);
      for (const member of joining) plan.taken[member] = 1;
      const tickets = joining.map((member) => table.tickets[member]!);
      const ids = new Set(tickets.flatMap(({ players }) => players.map(({ id }) => id)));
      const teams = lineup.teams.map((team) => team.filter((ticket) => tickets.includes(ticket)));
      yield {
        roomId: opening.roomId,
        ...(table.view.mode.teams ? { teams } : { tickets }),
        roles: lineup.roles && new Map([...lineup.roles].filter(([id]) => ids.has(id))),
        region: lineup.region,
        quality: lineup.quality,
      };
    }
    if (pace.due()) yield;
  }
}

function* groupFor(
  plan: Plan,
  opening: Opening,
  playing: readonly number[],
  indexes: LaneIndexes,
): Paced<Group | undefined> {
  const { table, pace } = plan;
  const { rating, size, lanesOf } = table;
  if (playing.length === 0) return undefined;
  const headcount = (team: readonly Ticket[]) => team.reduce((n, t) => n + t.players.length, 0);
  const seating = new Seating(
    opening.teams.map((team, at) => headcount(team) + opening.free[at]!),
    table.roles?.layout,
  );
  const finder = new GroupFinder(table, seating, plan.lineupBuilder, pace);
  const pinnedTeams = opening.teams.flatMap((team, at) => team.map(() => at));
  const anchor = playing.toSorted((a, b) => rating[a]! - rating[b]!)[playing.length >> 1]!;
  const left = new Set(opening.abandoned);
  const mayJoin = (ticket: number) => !table.tickets[ticket]!.players.some((p) => left.has(p.id));

  // Under budgets, a newcomer may be as far from the match as its own players are, and further as they wait.
  const distance = (ticket: number) => Math.abs(rating[ticket]! - rating[anchor]!);
  const furthest = Math.max(...playing.map(distance));
  const canAfford = (ticket: number) =>
    !table.budget ||
    distance(ticket) <= Math.max(furthest, affordableSpread(table, table.budget[ticket]!) / 2);
  let fewest = headcount(opening.teams.flat()) + 1;
  let best: Group | undefined;
  // Only a newcomer's own patience can force it in: time spent playing is not time spent waiting.
  for (const forced of table.hasOverdue ? [false, true] : [false]) {
    const windows = forced ? table.limit : table.window;
    const test = (ticket: number) =>
      (forced ? table.isOverdue(ticket) : canAfford(ticket)) && mayJoin(ticket);
    let tries = 0;
    let spent = 0;
    for (const lane of lanesOf[anchor]!) {
      if (fewest > seating.capacity) return best;
      if (!plan.mayTry(tries, spent)) break;
      if (!playing.every((member) => plan.playsIn(member, lane))) continue;
      const neighbours = yield* indexes.of(lane);
      const before = pace.steps;
      const near = neighbours.around({ anchor, windows, test });
      if (!forced && !table.budget) near.sort((a, b) => a - b);
      const candidates = [...playing, ...near];
      const required = playing.length;
      const group = finder.find({
        candidates,
        required,
        windows,
        fewest,
        pinnedTeams,
        inOrder: true,
      });
      if (group) fewest = 1 + group.members.reduce((sum, member) => sum + size[member]!, 0);
      best = group ?? best;
      tries++;
      spent += pace.steps - before;
      if (pace.due()) yield;
    }
  }
  return best;
}
