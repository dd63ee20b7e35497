import type { Player, Proposal, SearchView, Ticket } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { validateProposal } from '../../../index.js';
import { demand, playersIn } from './scene.js';

const REMEDY = 'Keep them apart, or turn such tickets away in `refuse`';

export function ticketsOf(proposal: Proposal): readonly Ticket[] {
  return proposal.tickets ?? proposal.teams!.flat();
}

/** Puts a proposal through the lobby's own check, and then checks what a lobby takes on trust. */
export function checkProposal(proposal: Proposal, view: SearchView): void {
  demand(typeof proposal === 'object' && proposal, 'search yielded what is not a proposal');
  demand(!proposal.tickets !== !proposal.teams, 'a proposal needs either tickets or teams');
  const tickets = ticketsOf(proposal);
  demand(
    tickets.every((ticket) => view.tickets.includes(ticket)),
    'a proposal holds a ticket that is not one of the view’s own',
  );
  validateProposal(proposal, view);

  const { region, roles, quality } = proposal;
  const players = playersIn(tickets);
  const opening = view.openings.find(({ roomId }) => roomId === proposal.roomId);
  if (opening) {
    const returning = players.some(({ id }) => opening.abandoned.includes(id));
    demand(!returning, 'a proposal sends a player back to the match that they abandoned');
    const moved = region !== undefined && region !== opening.region;
    demand(!moved, 'a proposal moves a running match to another region');
  }
  const everyone = [...tickets, ...(opening?.teams.flat() ?? [])];
  for (const ticket of everyone) {
    const others = playersIn(everyone.filter((other) => other !== ticket));
    for (const player of ticket.players) checkCompany(player, others);
  }

  const known = [...(roles?.keys() ?? [])].every((id) => players.some((each) => each.id === id));
  demand(known, 'a proposal gives a role to a player who is not in it');
  if (!quality) return;
  const { spread, teamGap, longestWaitMs, worstPingMs = 0, partyBalance, score } = quality;
  demand(
    Math.min(spread, teamGap, longestWaitMs, worstPingMs, partyBalance, score) >= 0 &&
      Math.max(partyBalance, score) <= 1,
    'a proposal’s quality is out of range',
  );
}

function checkCompany({ id, avoid, crossPlay, platform }: Player, others: Player[]): void {
  for (const other of others) {
    const pairing = `a proposal puts ${quote(id)} with ${quote(other.id)}`;
    demand(!avoid?.includes(other.id), `${pairing}, who is on their avoid list. ${REMEDY}`);
    demand(
      crossPlay !== false || platform === other.platform,
      `${pairing}, who is on another platform, although their crossPlay is false. ${REMEDY}`,
    );
  }
}
