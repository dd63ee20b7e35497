import type { Player } from '@lobby-sdk/core';
import { z } from 'zod';

// A set of roles is a bit mask.
const MAX_ROLES = 30;
const ROLES_WITH_EVERY_SET = 4;
const seatsSchema = z.int().min(1).max(1000);

// By entries, because z.record drops a key named __proto__.
const teamSchema = z
  .custom<Record<string, number>>(
    (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
    'Expected seats by role, such as { tank: 1, damage: 2 }, or a list of those with one for each team',
  )
  .refine((roles) => Object.values(roles).every((seats) => seatsSchema.safeParse(seats).success), {
    error: 'Each role needs a whole number of seats, from 1 to 1000',
  })
  .refine((roles) => Object.keys(roles).length > 0 && Object.keys(roles).length <= MAX_ROLES, {
    error: `Give from 1 to ${MAX_ROLES} roles`,
  });

/** The seats of one team, by role. */
export type TeamRoles = Readonly<Record<string, number>>;

const namesIn = (teams: readonly TeamRoles[]): string[] => [
  ...new Set(teams.flatMap((team) => Object.keys(team))),
];

const listSchema = z
  .array(teamSchema)
  .min(1)
  .max(1000)
  .refine((teams) => namesIn(teams).length <= MAX_ROLES, {
    error: `Give at most ${MAX_ROLES} roles`,
  });

// Not a union, whose error would not say which seat is wrong.
export const rolesSchema = z.unknown().check((context) => {
  const { error } = (Array.isArray(context.value) ? listSchema : teamSchema).safeParse(
    context.value,
  );
  for (const { message, path } of error?.issues ?? [])
    context.issues.push({ code: 'custom', input: context.value, message, path });
});

/** The roles of one match, numbered. */
export class RoleLayout {
  readonly names: readonly string[];
  /** The seats of each role in the whole match. */
  readonly seats: readonly number[];
  /** The seats of each role in each team, as `team * roles + role`. */
  readonly teamSeats: readonly number[];
  /** The role of each seat, team after team. */
  readonly seatRoles: readonly number[];
  /** The team of each seat. */
  readonly seatTeams: readonly number[];
  /** Each team's first seat, and then the number of seats. */
  readonly firstSeat: readonly number[];
  readonly teamSizes: readonly number[];
  /** Whether every team has the same roles. */
  readonly isAlike: boolean;
  /** The mask of a player who plays anything. */
  readonly any: number;
  /**
   * Sets of roles, each of which needs as many takers as it has seats, the single roles first. Too
   * few for any one of them rules a match out, and that is quick to count.
   */
  readonly sets: readonly { readonly mask: number; readonly seats: number }[];

  constructor(teams: readonly TeamRoles[]) {
    const names = (this.names = namesIn(teams));
    const byTeam = teams.map((team) =>
      names.map((name) => (Object.hasOwn(team, name) ? team[name]! : 0)),
    );
    const roles = byTeam.map((seats) =>
      seats.flatMap((count, role) => new Array<number>(count).fill(role)),
    );
    this.seats = names.map((_name, role) => byTeam.reduce((sum, seats) => sum + seats[role]!, 0));
    this.teamSeats = byTeam.flat();
    this.seatRoles = roles.flat();
    this.seatTeams = roles.flatMap((seats, team) => seats.map(() => team));
    this.firstSeat = [
      ...roles.map((_seats, team) => this.seatTeams.indexOf(team)),
      this.seatRoles.length,
    ];
    this.teamSizes = roles.map(({ length }) => length);
    this.isAlike = byTeam.every((seats) => String(seats) === String(byTeam[0]));
    this.any = 2 ** this.names.length - 1;
    const singles = this.names.map((_name, role) => 1 << role);
    const others =
      singles.length > ROLES_WITH_EVERY_SET
        ? singles.map((single) => this.any ^ single)
        : Array.from({ length: this.any - 1 }, (_, below) => below + 1);
    this.sets = [...new Set([...singles, ...others])].map((mask) => ({
      mask,
      seats: this.seatRoles.filter((role) => mask & (1 << role)).length,
    }));
  }

  /** The roles that a player will take, one bit each. */
  maskOf({ roles }: Player): number {
    if (!roles || roles.length === 0) return this.any;
    let mask = 0;
    for (let at = 0; at < roles.length; at++) mask |= this.bitOf(roles[at]!);
    return mask;
  }

  /** The mask of one role, or 0 if there is no such role. */
  bitOf(name: string): number {
    const role = this.names.indexOf(name);
    return role < 0 ? 0 : 1 << role;
  }
}
