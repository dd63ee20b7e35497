import { ANY_TEAM, type Seating } from '../teams/seating.js';
import type { Pace } from './pace.js';
import type { TicketTable } from './ticket-table.js';

/**
 * What a partly built group still needs. Its checks are cheap counts over `candidates[from..to)`.
 * False means that the group cannot be completed; true means only that it might be.
 */
export class GroupNeeds {
  /** The members who are solos and tied to no team. */
  solos = 0;
  /** How many parties of each size are in the group. */
  private readonly parties: number[];
  /** For each set of roles, its seats less the players in the group who take any of them. */
  private readonly seatsFor: number[];

  constructor(
    private readonly candidates: readonly number[],
    private readonly table: TicketTable,
    private readonly seating: Seating,
    private readonly pace: Pace,
  ) {
    this.parties = new Array<number>(table.largestParty + 1).fill(0);
    this.seatsFor = seating.roles?.sets.map(({ seats }) => seats) ?? [];
  }

  /** Counts a ticket into the group, or out of it. */
  count(ticket: number, team: number, change: 1 | -1): void {
    const players = this.table.size[ticket]!;
    for (let set = 0; set < this.seatsFor.length; set++) {
      this.seatsFor[set]! -= change * this.table.roles!.playersFor(ticket, set);
    }
    if (players > 1) this.parties[players]! += change;
    else if (team === ANY_TEAM) this.solos += change;
  }

  /** A size of party that some teams have more of than others, or 0. */
  unmirroredSize(): number {
    const teams = this.seating.teamSizes.length;
    for (let size = this.parties.length - 1; size > 1; size--) {
      if (this.parties[size]! % teams !== 0) return size;
    }
    return 0;
  }

  /** The players of the largest ticket in the group. */
  largestParty(): number {
    return Math.max(
      1,
      this.parties.findLastIndex((count) => count > 0),
    );
  }

  hasPlayers(from: number, to: number, target: number): boolean {
    const { candidates } = this;
    const { size } = this.table;
    let missing = target - this.seating.players;
    for (let at = from; at < to && missing > 0; at++) missing -= size[candidates[at]!]!;
    this.pace.steps += 4;
    return missing <= 0;
  }

  hasRoles(from: number, to: number): boolean {
    const { candidates, seatsFor } = this;
    const { supply } = this.table.roles!;
    const sets = seatsFor.length;
    for (let set = 0; set < sets; set++) {
      let missing = seatsFor[set]!;
      let at = from;
      while (at < to && missing > 0) missing -= supply[candidates[at++]! * sets + set]!;
      this.pace.steps += at - from;
      if (missing > 0) return false;
    }
    return true;
  }

  /** A team with one seat left needs a solo, and one with an odd number needs an odd ticket. */
  hasOddTickets(from: number, to: number): boolean {
    let solos = -this.solos;
    let odd = -this.solos;
    for (const seats of this.seating.room) {
      if (seats === 1) solos++;
      odd += seats & 1;
    }
    for (let at = from; at < to && (solos > 0 || odd > 0); at++) {
      const players = this.table.size[this.candidates[at]!]!;
      if (players === 1) solos--;
      odd -= players & 1;
    }
    return solos <= 0 && odd <= 0;
  }

  /** Whether every team could get the parties that any has. */
  hasMirrors(from: number, to: number): boolean {
    const { seating, parties, candidates } = this;
    const teams = seating.teamSizes.length;
    let seats = seating.capacity - seating.players;
    for (let players = 2; players < parties.length; players++) {
      let missing = (teams - (parties[players]! % teams)) % teams;
      seats -= missing * players;
      for (let at = from; at < to && missing > 0; at++) {
        if (this.table.size[candidates[at]!] === players) missing--;
      }
      if (missing > 0 || seats < 0) return false;
    }
    return true;
  }
}
