import type { Player } from '@lobby-sdk/core';
import type { RoleLayout } from './role-layout.js';

/** Which roles the players of each ticket take, and how gladly. */
export class RoleTable {
  /** The roles of every player, one bit each. A ticket's players start at its `firstPlayer`. */
  readonly masks: number[] = [];
  readonly firstPlayer: Int32Array;
  /** How many of a ticket's players take a role of each of the layout's sets, a row a ticket. */
  readonly supply: Uint16Array;
  /** Each player's list of roles, as an index into `ranks`. */
  private readonly listOf: number[] = [];
  /** For each list that anyone has, the place of each role in it. The first is the empty list. */
  private readonly ranks: number[][];
  private readonly longer: number[][] = [[]];

  constructor(
    readonly layout: RoleLayout,
    tickets: number,
  ) {
    this.firstPlayer = new Int32Array(tickets);
    this.supply = new Uint16Array(tickets * layout.sets.length);
    this.ranks = [layout.names.map(() => 0)];
  }

  /** Adds a ticket. Players in a running match keep the roles in `playing`. */
  enter(ticket: number, players: readonly Player[], playing?: ReadonlyMap<string, string>): void {
    const { layout } = this;
    const { sets } = layout;
    this.firstPlayer[ticket] = this.masks.length;
    for (let at = 0; at < players.length; at++) {
      const player = players[at]!;
      const held = playing?.get(player.id);
      let mask = layout.maskOf(player);
      if (playing) mask = (held !== undefined && layout.bitOf(held)) || layout.any;
      this.masks.push(mask);
      this.listOf.push(this.intern(player.roles));
      for (let set = 0; set < sets.length; set++) {
        if (mask & sets[set]!.mask) this.supply[ticket * sets.length + set]!++;
      }
    }
  }

  /** How many of a ticket's players take a role, or any of one of the layout's `sets`. */
  playersFor(ticket: number, set: number): number {
    return this.supply[ticket * this.layout.sets.length + set]!;
  }

  /** Whether each of a ticket's `players` takes every role that the other ticket's does. */
  covers(ticket: number, other: number, players: number): boolean {
    const { masks, firstPlayer } = this;
    for (let at = 0; at < players; at++) {
      if (masks[firstPlayer[other]! + at]! & ~masks[firstPlayer[ticket]! + at]!) return false;
    }
    return true;
  }

  /** How far down a player's list a role is. */
  rank(player: number, role: number): number {
    return this.ranks[this.listOf[player]!]![role]!;
  }

  /** Whether a ticket's first player listed no roles. */
  isIndifferent(ticket: number): boolean {
    return this.listOf[this.firstPlayer[ticket]!] === 0;
  }

  // Few lists are distinct, so they form a small tree: `longer[list][role]` is one role more.
  private intern(names: readonly string[] | undefined): number {
    let list = 0;
    for (let at = 0, place = 0, seen = 0; names && at < names.length; at++) {
      const role = this.layout.names.indexOf(names[at]!);
      if (role < 0 || seen & (1 << role)) continue;
      seen |= 1 << role;
      const known = this.longer[list]!;
      if (known[role] === undefined) {
        known[role] = this.ranks.push(this.ranks[list]!.with(role, place)) - 1;
        this.longer.push([]);
      }
      list = known[role];
      place++;
    }
    return list;
  }
}
