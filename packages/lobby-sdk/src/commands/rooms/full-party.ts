import type { ModeShape, Ticket } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import type { Lineup } from '../../model/matches/match-record.js';
import { planOf } from '../../model/matches/plan.js';
import { strategyFailed } from '../../model/refusals.js';
import type { Mode } from '../../model/settings.js';
import { headcount, inMode, type TicketRecord } from '../../model/tickets/ticket.js';
import type { LobbyTransaction } from '../../model/transaction.js';

/** A priority that counts as so long a wait that every rule has relaxed as far as it can. */
const FULLY_RELAXED_MS = 1e9;

/** Asks the strategy how and where a party that fills a room by itself should play. */
export function lineupOfFullParty(tx: LobbyTransaction, mode: Mode, record: TicketRecord): Lineup {
  const party = inMode(record, mode.name);
  const { shape } = mode;
  if ((shape.teams?.length ?? 1) === 1) return firstLineup(tx, mode, shape, [party]) ?? {};
  // The members are searched as solo tickets, so that the strategy gives them fair teams and roles.
  // If a rule keeps them apart, the party is searched whole and without teams, to get a region.
  const solos = party.players.map((player, i) => ({
    ...party,
    id: `${party.id}/${i}`,
    players: [player],
    priority: FULLY_RELAXED_MS,
  }));
  return (
    firstLineup(tx, mode, shape, solos) ??
    firstLineup(tx, mode, { ...shape, teams: undefined }, [party]) ??
    {}
  );
}

function firstLineup(
  tx: LobbyTransaction,
  mode: Mode,
  shape: ModeShape,
  tickets: Ticket[],
): Lineup | undefined {
  const view = {
    now: tx.now,
    mode: shape,
    tickets: freezeJson(tickets),
    openings: [],
    roomsAvailable: 1,
  };
  try {
    for (const proposal of mode.strategy.search!(view)) {
      const plan = proposal && planOf(proposal, view);
      if (!plan || headcount(plan.tickets) < shape.capacity) continue;
      const { teams, region, roles } = plan.lineup;
      return { teams, region, roles };
    }
  } catch (cause) {
    tx.report(strategyFailed(mode, cause));
  }
  return undefined;
}
