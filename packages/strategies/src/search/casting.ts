import type { Ticket } from '@lobby-sdk/core';
import { cheapestAssignment } from '../teams/assignment.js';
import type { RoleLayout } from '../teams/role-layout.js';
import { ANY_TEAM } from '../teams/seating.js';
import { ANY_ROLE, roleSeatsLeft, type Split } from '../teams/split.js';
import type { Group } from './referee.js';
import type { Roster } from './roster.js';

const FORBIDDEN = 1e6;

/** The role of each member's players, with as many as can be near the front of their lists. */
export function castRoles(
  roster: Roster,
  { members, teams, teamSizes, pinned }: Group,
): number[][] {
  const { names, teamSize, seatRoles } = roster.roles!;
  const costs: number[] = [];
  const ranks = names.map(() => 0);
  let rows = 0;
  members.forEach((member, at) => {
    const { players } = roster.tickets[member]!;
    for (let player = 0; player < players.length; player++, rows++) {
      const mask = roster.masks[roster.firstPlayer[member]! + player]!;
      const wanted = players[player]!.roles;
      for (let role = 0; role < names.length; role++) {
        const rank = at < pinned || !wanted ? 0 : Math.max(0, wanted.indexOf(names[role]!));
        ranks[role] = mask & (1 << role) ? rank : FORBIDDEN;
      }
      for (let team = 0; team < teamSizes.length; team++) {
        const open = teams[at] === ANY_TEAM || teams[at] === team;
        for (const role of seatRoles) costs.push(open ? ranks[role]! : FORBIDDEN);
      }
    }
  });

  const seats = cheapestAssignment(costs, rows, teamSize * teamSizes.length);
  let row = 0;
  return members.map((member, at) => {
    const { players } = roster.tickets[member]!;
    const cast: number[] = [];
    while (cast.length < players.length) cast.push(seatRoles[seats[row++]! % teamSize]!);
    // Leaving it open gives the split more ways to balance the teams.
    return teams[at] === ANY_TEAM && !players[0]!.roles?.length ? [ANY_ROLE] : cast;
  });
}

/** Who plays what once the teams are known, by player id. */
export function nameRoles(
  { names }: RoleLayout,
  tickets: readonly Ticket[],
  split: Split,
  teams: readonly number[],
): Map<string, string> {
  const seatsLeft = roleSeatsLeft(split, teams);
  const named = new Map<string, string>();
  tickets.forEach(({ players }, at) => {
    const first = teams[at]! * names.length;
    split.roles![at]!.forEach((role, player) => {
      if (role === ANY_ROLE) {
        for (role = 0; seatsLeft[first + role] === 0;) role++;
        seatsLeft[first + role]!--;
      }
      named.set(players[player]!.id, names[role]!);
    });
  });
  return named;
}
