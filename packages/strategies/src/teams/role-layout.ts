import type { Player } from '@lobby-sdk/core';
import { z } from 'zod';

// A set of roles is a bit mask.
const MAX_ROLES = 30;
const ROLES_WITH_EVERY_SET = 4;
const seatsSchema = z.int().min(1).max(1000);

// By entries, because z.record drops a key named __proto__.
export const rolesSchema = z
  .custom<Record<string, number>>(
    (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
    'Expected seats by role, such as { tank: 1, damage: 2 }',
  )
  .refine((roles) => Object.values(roles).every((seats) => seatsSchema.safeParse(seats).success), {
    error: 'Each role needs a whole number of seats, from 1 to 1000',
  })
  .refine((roles) => Object.keys(roles).length > 0 && Object.keys(roles).length <= MAX_ROLES, {
    error: `Give from 1 to ${MAX_ROLES} roles`,
  });

/** The roles of one team, numbered. */
export class RoleLayout {
  readonly names: readonly string[];
  /** The seats of each role in one team. */
  readonly seats: readonly number[];
  /** The role of each seat in one team. */
  readonly seatRoles: readonly number[];
  readonly teamSize: number;
  /** The mask of a player who plays anything. */
  readonly any: number;
  /**
   * Sets of roles, each of which needs as many takers as it has seats, the single roles first. Too
   * few for any one of them rules a match out, and that is quick to count.
   */
  readonly sets: readonly { readonly mask: number; readonly seats: number }[];

  constructor(roles: Readonly<Record<string, number>>) {
    this.names = Object.keys(roles);
    this.seats = Object.values(roles);
    this.seatRoles = this.seats.flatMap((seats, role) => new Array<number>(seats).fill(role));
    this.teamSize = this.seatRoles.length;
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
