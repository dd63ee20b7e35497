import type { Proposal, SearchView, Ticket } from '@lobby-sdk/core';
import { demand, playersIn } from './scene.js';

/** Checks one proposal against the view that it answers. */
export function checkProposal(proposal: Proposal, view: SearchView): void {
  const { mode } = view;
  demand(typeof proposal === 'object' && proposal, 'search yielded what is not a proposal');
  demand(!proposal.tickets !== !proposal.teams, 'a proposal needs either tickets or teams');
  const tickets = proposal.tickets ?? proposal.teams!.flat();
  const players = playersIn(tickets.filter((ticket) => view.tickets.includes(ticket)));
  demand(tickets.length > 0, 'a proposal is empty');
  demand(
    tickets.every((ticket) => view.tickets.includes(ticket)),
    'a proposal holds a ticket that is not one of the view’s own',
  );

  const opening = view.openings.find(({ roomId }) => roomId === proposal.roomId);
  demand(opening ?? proposal.roomId === undefined, 'a proposal names a room that is no opening');
  const seats = opening?.free ?? mode.teams ?? [mode.capacity];
  if (proposal.teams && mode.teams) {
    demand(proposal.teams.length === seats.length, 'a proposal has the wrong number of teams');
    const fit = proposal.teams.every((team, at) => playersIn(team).length <= seats[at]!);
    demand(fit, 'a proposal has more players than a team has seats');
  } else {
    demand(canSeat(tickets, [...seats]), 'a proposal’s tickets do not fit its seats');
  }

  if (opening) {
    const returning = players.some(({ id }) => opening.abandoned.includes(id));
    demand(!returning, 'a proposal sends a player back to the match that they abandoned');
    const moved = proposal.region !== undefined && proposal.region !== opening.region;
    demand(!moved, 'a proposal moves a running match to another region');
  } else if (players.length < mode.capacity) {
    const due = (ticket: Ticket) => view.now - ticket.enqueuedAt >= (mode.startAfterMs ?? Infinity);
    demand(players.length >= mode.minPlayers, 'a proposal has fewer players than minPlayers');
    demand(tickets.some(due), 'a proposal starts short before anyone has waited startAfterMs');
    const sides = proposal.teams?.filter((team) => team.length > 0).length ?? tickets.length;
    demand(sides >= Math.min(2, seats.length), 'a proposal has only one team with players');
  }

  const { region, roles, quality } = proposal;
  if (region !== undefined) {
    demand(typeof region === 'string', 'a proposal’s region is not a string');
    const allowed = tickets.every((ticket) => ticket.regions?.includes(region) ?? true);
    demand(allowed, 'a proposal’s region is not among a ticket’s own regions');
  }
  if (roles !== undefined) {
    demand(roles instanceof Map, 'a proposal’s roles are not a Map');
    const known = [...roles.keys()].every((id) => players.some((player) => player.id === id));
    demand(known, 'a proposal gives a role to a player who is not in it');
  }
  if (quality !== undefined) {
    const { spread, teamGap, longestWaitMs, worstPingMs = 0, partyBalance, score } = quality;
    const figures = [spread, teamGap, longestWaitMs, worstPingMs, partyBalance, score];
    demand(
      figures.every((figure) => Number.isFinite(figure) && figure >= 0) &&
        Math.max(partyBalance, score) <= 1 &&
        typeof quality.forced === 'boolean',
      'a proposal’s quality is incomplete or out of range',
    );
  }
}

/** Whether the tickets fit into teams with these seats, no party being split. */
function canSeat(tickets: readonly Ticket[], seats: number[]): boolean {
  const [largest, ...rest] = tickets.toSorted((a, b) => b.players.length - a.players.length);
  if (!largest) return true;
  if (playersIn(tickets).length > seats.reduce((sum, count) => sum + count)) return false;
  const size = largest.players.length;
  return [...new Set(seats)].some(
    (free) => free >= size && canSeat(rest, seats.with(seats.indexOf(free), free - size)),
  );
}
