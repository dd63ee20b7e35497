import type { Ticket } from '@lobby-sdk/core';
import { regionsRule } from '../rules/defaults.js';
import type { PoolKey } from '../rules/rule.js';
import { badAnswer, type Rulebook } from './rulebook.js';

/**
 * Tickets that share a region and one pool of every rule, so that any match lies within a lane. A
 * ticket's favourite lane is its home; in its others it is a guest.
 */
export class Lane {
  /** Its tickets, by rating. */
  readonly tickets: number[] = [];
  players = 0;
  homePlayers = 0;
  /** Whether it may hold a full match that no better lane does. */
  promising = false;
  /** Whether it has had its turn in this pass. */
  served = false;
  /** The lanes that every one of its tickets likes better. */
  private betters: Lane[] | undefined;

  /** Adds a ticket that has this lane at `place` among its `lanes`. */
  add(ticket: number, players: number, lanes: readonly Lane[], place: number): void {
    this.tickets.push(ticket);
    this.players += players;
    if (place === 0) this.homePlayers += players;
    const betters = (this.betters ??= lanes.slice(0, place));
    for (let at = betters.length - 1; at >= 0; at--) {
      if (place === 0 || lanes.lastIndexOf(betters[at]!, place - 1) < 0) betters.splice(at, 1);
    }
  }

  /** Whether all its tickets share a better lane, which then offers every match that it could. */
  get redundant(): boolean {
    return this.betters !== undefined && this.betters.length > 0;
  }
}

type Branch = Map<PoolKey, Branch | Lane>;

/** Finds the lanes of a ticket: one for each way to pick a key from each rule. */
export class LaneMap {
  readonly lanes: Lane[] = [];
  private readonly root: Branch = new Map();
  private readonly keys: (readonly PoolKey[])[] = [];
  private found: Lane[] = [];

  constructor(private readonly book: Rulebook) {}

  lanesOf(
    ticket: Ticket,
    waitedMs: number,
    regions: readonly PoolKey[] | undefined,
  ): readonly Lane[] {
    const { poolers, locator } = this.book;
    let changed = false;
    for (let level = 0; level < poolers.length; level++) {
      const rule = poolers[level]!;
      changed = this.setKeys(level, rule.pools(ticket, waitedMs), rule, 'pools') || changed;
    }
    if (locator ?? regions) {
      changed = this.setKeys(poolers.length, regions, locator ?? regionsRule, 'regions') || changed;
    }
    if (changed) {
      this.found = [];
      this.walk(this.root, 0);
    }
    return this.found;
  }

  // Most tickets have the same keys as the one before, and then share its list of lanes.
  private setKeys(
    level: number,
    keys: readonly PoolKey[] | undefined,
    rule: { name: string },
    part: string,
  ): boolean {
    if (!Array.isArray(keys)) throw badAnswer(rule, part, keys, 'an array');
    const before = this.keys[level];
    if (keys === before) return false;
    this.keys[level] = keys;
    return keys.length !== before?.length || keys.some((key, at) => key !== before[at]);
  }

  private walk(branch: Branch, level: number): void {
    const keys = this.keys[level]!;
    const last = level === this.keys.length - 1;
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at];
      if (at > 0 && keys.lastIndexOf(key, at - 1) >= 0) continue;
      let next = branch.get(key);
      if (!next) {
        branch.set(key, (next = last ? new Lane() : new Map()));
        if (last) this.lanes.push(next as Lane);
      }
      if (last) this.found.push(next as Lane);
      else this.walk(next as Branch, level + 1);
    }
  }
}
