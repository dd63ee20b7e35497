import { evenSplit, type EvenSplit } from '../teams/even-split.js';
import { Seating } from '../teams/seating.js';
import type { Pace } from './pace.js';
import type { Group } from './referee.js';
import type { Roster } from './roster.js';

/** A short group on as few even teams as hold it, or `undefined` if its parties or roles allow none. */
export function evenedOut(group: Group, roster: Roster, pace: Pace): Group | undefined {
  const { members, teamSizes } = group;
  const split = evenSplit({
    sizes: members.map((member) => roster.size[member]!),
    teamSizes,
    use: 'fewest',
    accepts: roster.roles && ((tried) => hasRoles(group, tried, roster)),
    work: pace,
  });
  return split && { ...group, ...split };
}

function hasRoles({ members, teamSizes }: Group, split: EvenSplit, roster: Roster): boolean {
  const { layout, masks, firstPlayer } = roster.roles!;
  const seating = new Seating(teamSizes, layout);
  // Stand-ins who play anything take the seats that each team must leave empty.
  const standIns = new Array<number>(layout.teamSize).fill(layout.any);
  split.headcounts.forEach((players, team) =>
    seating.add(teamSizes[team]! - players, team, standIns),
  );
  return members.every((member, at) =>
    seating.add(roster.size[member]!, split.teams[at]!, masks, firstPlayer[member]),
  );
}
