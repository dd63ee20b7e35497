import type { RoleLayout } from './role-layout.js';

/** The team of a solo player, who can be put wherever a seat is left. */
export const ANY_TEAM = -1;

/**
 * The seats of one match while a group is tried out. Tickets come and go like a stack, and `add`
 * succeeds only if everyone can still have a team and a role.
 */
export class Seating {
  readonly capacity: number;
  /** The players seated. */
  players = 0;
  /** Each team's seats that no party, and nobody tied to the team, has taken. */
  readonly room: number[];

  private readonly seatRole: number[] = [];
  private readonly occupant: number[] = [];
  private readonly visitedIn: number[] = [];
  private readonly maskOf: number[] = [];
  private readonly teamOf: number[] = [];
  private readonly seatOf: number[] = [];
  private attempt = 0;

  constructor(
    readonly teamSizes: readonly number[],
    readonly roles: RoleLayout | undefined,
  ) {
    this.capacity = teamSizes.reduce((sum, size) => sum + size, 0);
    this.room = [...teamSizes];
    if (!roles) return;
    this.seatRole = roles.seatRoles.map((role) => 1 << role);
    this.occupant = this.seatRole.map(() => -1);
    this.visitedIn = this.seatRole.map(() => 0);
  }

  /** Seats `size` players, whose role masks start at `masks![first]`. */
  add(size: number, team: number, masks?: readonly number[], first = 0): boolean {
    if (this.players + size > this.capacity) return false;
    if (team !== ANY_TEAM && this.room[team]! < size) return false;
    for (let added = 0; this.roles && added < size; added++) {
      const player = this.players + added;
      this.maskOf[player] = masks![first + added]!;
      this.teamOf[player] = team;
      this.attempt++;
      if (this.findSeat(player)) continue;
      this.vacate(this.players, player);
      return false;
    }
    this.players += size;
    if (team !== ANY_TEAM) this.room[team]! -= size;
    return true;
  }

  /** Takes back the last `add`. */
  remove(size: number, team: number): void {
    if (this.roles) this.vacate(this.players - size, this.players);
    this.players -= size;
    if (team !== ANY_TEAM) this.room[team]! += size;
  }

  private vacate(from: number, to: number): void {
    for (let player = from; player < to; player++) this.occupant[this.seatOf[player]!] = -1;
  }

  // An augmenting path: take an empty seat, or one whose occupant can move.
  private findSeat(player: number): boolean {
    const { seatRole, occupant, visitedIn } = this;
    const mask = this.maskOf[player]!;
    const team = this.teamOf[player]!;
    const from = team === ANY_TEAM ? 0 : this.roles!.firstSeat[team]!;
    const to = team === ANY_TEAM ? seatRole.length : this.roles!.firstSeat[team + 1]!;
    let seat = from;
    while (seat < to && !(seatRole[seat]! & mask && occupant[seat] === -1)) seat++;
    if (seat === to) {
      for (seat = from; seat < to; seat++) {
        if (!(seatRole[seat]! & mask) || visitedIn[seat] === this.attempt) continue;
        visitedIn[seat] = this.attempt;
        if (this.findSeat(occupant[seat]!)) break;
      }
      if (seat === to) return false;
    }
    occupant[seat] = player;
    this.seatOf[player] = seat;
    return true;
  }
}
