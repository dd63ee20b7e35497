import { evenSplit, type EvenSplit } from '../teams/even-split.js';
import { Seating } from '../teams/seating.js';
import type { Group } from './lineup-builder.js';
import type { Pace } from './pace.js';
import type { TicketTable } from './ticket-table.js';

/** A short group on as few even teams as hold it, or `undefined` if its parties or roles allow none. */
export function evenedOut(group: Group, table: TicketTable, pace: Pace): Group | undefined {
  const { members, teamSizes } = group;
  const split = evenSplit({
    sizes: members.map((member) => table.size[member]!),
    teamSizes,
    use: 'fewest',
    accepts: table.roles && ((tried) => hasRoles(group, tried, table)),
    work: pace,
  });
  return split && { ...group, ...split };
}

function hasRoles({ members, teamSizes }: Group, split: EvenSplit, table: TicketTable): boolean {
  const { layout, masks, firstPlayer } = table.roles!;
  const seating = new Seating(teamSizes, layout);
  // Stand-ins who play anything take the seats that each team must leave empty.
  const standIns = new Array<number>(Math.max(...teamSizes)).fill(layout.any);
  split.headcounts.forEach((players, team) =>
    seating.add(teamSizes[team]! - players, team, standIns),
  );
  return members.every((member, at) =>
    seating.add(table.size[member]!, split.teams[at]!, masks, firstPlayer[member]),
  );
}
