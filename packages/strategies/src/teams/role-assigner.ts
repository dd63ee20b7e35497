import type { Ticket } from '@lobby-sdk/core';
import { Assignment } from './assignment.js';
import type { RoleLayout } from './role-layout.js';
import type { RoleTable } from './role-table.js';
import { ANY_TEAM } from './seating.js';
import { ANY_ROLE, roleSeatsLeft, type Split } from './split.js';

const FORBIDDEN = 1_000_000;

/** The roles of each ticket's players, and each ticket's team. */
export interface AssignedRoles {
  readonly roles: number[][];
  readonly teams: number[];
}

/**
 * Decides who plays which role, giving players roles as near the front of their lists as it can.
 */
export class RoleAssigner {
  private readonly assignment: Assignment;

  constructor(private readonly table: RoleTable) {
    this.assignment = new Assignment(table.layout.seatRoles.length);
  }

  /**
   * The role of each member's players, given a team for each member that is not a solo, and a team
   * for every member on which those roles are free.
   * @param headcounts - The players that each team must get, in a short match.
   */
  assign(
    members: readonly number[],
    sizes: readonly number[],
    teams: readonly number[],
    headcounts?: readonly number[],
  ): AssignedRoles {
    const { table, assignment } = this;
    const { seatRoles, seatTeams, teamSizes } = table.layout;
    let cell = 0;
    for (let at = 0; at < members.length; at++) {
      const first = table.firstPlayer[members[at]!]!;
      for (let player = first; player < first + sizes[at]!; player++) {
        for (let seat = 0; seat < seatRoles.length; seat++) {
          const role = seatRoles[seat]!;
          const mask =
            teams[at] === ANY_TEAM || teams[at] === seatTeams[seat] ? table.masks[player]! : 0;
          assignment.costs[cell++] = mask & (1 << role) ? table.rank(player, role) : FORBIDDEN;
        }
      }
    }
    // A stand-in for each missing player keeps a seat of that team empty.
    for (let short = 0; headcounts && short < teamSizes.length; short++) {
      for (let missing = headcounts[short]!; missing < teamSizes[short]!; missing++) {
        for (const team of seatTeams) assignment.costs[cell++] = team === short ? 0 : FORBIDDEN;
      }
    }

    const seats = assignment.solve(cell / seatRoles.length);
    const assigned: AssignedRoles = { roles: [], teams: [] };
    for (let at = 0, row = 0; at < members.length; row += sizes[at++]!) {
      // A solo who listed no roles gets theirs after the teams are known, which leaves more ways to
      // balance the teams.
      const open = teams[at] === ANY_TEAM && table.isIndifferent(members[at]!);
      const roles = [open ? ANY_ROLE : seatRoles[seats[row]!]!];
      while (roles.length < sizes[at]!) roles.push(seatRoles[seats[row + roles.length]!]!);
      assigned.roles.push(roles);
      assigned.teams.push(seatTeams[seats[row]!]!);
    }
    return assigned;
  }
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
  for (let at = 0; at < tickets.length; at++) {
    const { players } = tickets[at]!;
    const first = teams[at]! * names.length;
    for (let player = 0; player < players.length; player++) {
      let role = split.roles![at]![player]!;
      if (role === ANY_ROLE) {
        for (role = 0; seatsLeft[first + role] === 0;) role++;
        seatsLeft[first + role]!--;
      }
      named.set(players[player]!.id, names[role]!);
    }
  }
  return named;
}
