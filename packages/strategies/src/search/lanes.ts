import type { Ticket } from '@lobby-sdk/core';
import type { PoolKey } from '../rules/rule.js';
import type { RegionKey } from './region-keys.js';
import { invalidRuleResult, type RuleSet } from './rule-set.js';

// Skipping a redundant lane saves work and does not change which matches are possible. So it is
// enough to compare each lane with a few others.
const PREFERRED_KEPT = 8;

/**
 * A set of tickets that share a region and one pool of every rule. Every match lies within one
 * lane. A ticket's favourite lane is its home, and in its other lanes it is a guest.
 *
 * Tickets that play anywhere would have to be listed in every region's lane. Instead they are
 * listed once, in a lane without a region, called the trunk. Each region's lane is a branch of that
 * trunk: it lists only the tickets that name the region, and borrows the rest from the trunk.
 */
export class Lane {
  /** Its own tickets, by rating. */
  readonly tickets: number[] = [];
  ownPlayers = 0;
  homePlayers = 0;
  /** Whether it may hold a full match that no better lane does. */
  promising = false;
  /** Whether it has had its turn in this pass. */
  served = false;
  branches: Map<RegionKey, Lane> | undefined;
  /** For a trunk with tickets of its own: the tickets of all its branches, by rating. */
  branchTickets: number[] | undefined;
  /** Some lanes that every one of its tickets likes better. */
  private preferred: Lane[] | undefined;
  /** The last ticket that was added. */
  private latest = -1;

  constructor(
    readonly trunk?: Lane,
    readonly region?: RegionKey,
  ) {}

  /** Its own players, and those that it can borrow. */
  get players(): number {
    return this.ownPlayers + (this.trunk?.ownPlayers ?? 0);
  }

  /** Its trunk, if that has anyone to lend. */
  get lender(): Lane | undefined {
    return this.trunk?.ownPlayers ? this.trunk : undefined;
  }

  /** Whether all its tickets share a better lane, which then offers every match that it could. */
  get redundant(): boolean {
    const { preferred, lender } = this;
    if (!preferred) return true;
    if (!lender) return preferred.length > 0;
    return preferred.some(({ trunk }) => trunk === lender || lender.preferred!.includes(trunk!));
  }

  /** Adds a ticket that has this lane at `place` among its `lanes`, and is in the earlier ones. */
  add(ticket: number, players: number, lanes: readonly Lane[], place: number): void {
    this.tickets.push(ticket);
    this.ownPlayers += players;
    if (place === 0) this.homePlayers += players;
    const preferred = (this.preferred ??= this.likelyPreferred(lanes, place));
    for (let at = preferred.length - 1; at >= 0; at--) {
      if (preferred[at]!.latest !== ticket) preferred.splice(at, 1);
    }
    this.latest = ticket;
  }

  /** The first few of a ticket's lanes, and this lane's region in the ticket's favourite pools. */
  private likelyPreferred(lanes: readonly Lane[], place: number): Lane[] {
    const preferred = lanes.slice(0, Math.min(place, PREFERRED_KEPT));
    const twin = place > PREFERRED_KEPT && lanes[0]!.trunk?.branches!.get(this.region!);
    if (twin && twin !== this) preferred.push(twin);
    return preferred;
  }
}

type PoolTree = Map<PoolKey, PoolTree | Lane>;

/** Finds the lanes of a ticket: one for each way to pick a key from each rule, and a region. */
export class LaneMap {
  readonly lanes: Lane[] = [];
  private readonly root: PoolTree = new Map();
  private readonly keys: (readonly PoolKey[])[] = [];
  private found: Lane[] = [];

  constructor(private readonly ruleSet: RuleSet) {}

  /** The lanes of a ticket's pools, before any region is chosen. */
  trunksOf(ticket: Ticket, waitedMs: number): readonly Lane[] {
    const { poolRules } = this.ruleSet;
    let changed = false;
    for (let level = 0; level < poolRules.length; level++) {
      const rule = poolRules[level]!;
      changed = this.setKeys(level, rule.pools(ticket, waitedMs), rule) || changed;
    }
    if (changed) {
      this.found = [];
      this.walk(this.root, 0);
    }
    return this.found;
  }

  /** The branch of each trunk for each region. */
  branchesOf(trunks: readonly Lane[], regions: readonly RegionKey[]): Lane[] {
    const found = new Array<Lane>(trunks.length * regions.length);
    let at = 0;
    for (const trunk of trunks) {
      const branches = (trunk.branches ??= new Map<RegionKey, Lane>());
      for (const region of regions) {
        let lane = branches.get(region);
        if (!lane) {
          branches.set(region, (lane = new Lane(trunk, region)));
          this.lanes.push(lane);
        }
        found[at++] = lane;
      }
    }
    return found;
  }

  // Most tickets have the same keys as the one before, and then share its list of lanes.
  private setKeys(level: number, keys: readonly PoolKey[], rule: { name: string }): boolean {
    if (!Array.isArray(keys)) throw invalidRuleResult(rule, 'pools', keys, 'an array');
    const before = this.keys[level];
    if (keys === before) return false;
    this.keys[level] = keys;
    return keys.length !== before?.length || keys.some((key, at) => key !== before[at]);
  }

  private walk(tree: PoolTree, level: number): void {
    const given = this.keys[level]!;
    const keys = given.length > 2 || given[0] === given[1] ? distinct(given) : given;
    const last = level === this.keys.length - 1;
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at];
      let next = tree.get(key);
      if (!next) {
        tree.set(key, (next = last ? new Lane() : new Map()));
        if (last) this.lanes.push(next as Lane);
      }
      if (last) this.found.push(next as Lane);
      else this.walk(next as PoolTree, level + 1);
    }
  }
}

const distinct = (keys: readonly PoolKey[]): readonly PoolKey[] => [...new Set(keys)];
