import { waitedMs, type Opening, type SearchView, type Ticket } from '@lobby-sdk/core';
import type { TicketTest } from '../rules/rule.js';
import { RoleTable } from '../teams/role-table.js';
import { LaneMap, type Lane } from './lanes.js';
import { NamedRegions } from './named-regions.js';
import type { Pace, Paced } from './pace.js';
import type { Rulebook } from './rulebook.js';
import { sortedIndexes } from './sort.js';

/**
 * What the rules say of each ticket at one moment, in columns. The rest of the searcher knows a
 * ticket by its index here: waiting tickets first, oldest first, then those in openings.
 */
export class Roster {
  readonly tickets: Ticket[];
  /** How many tickets are waiting. */
  readonly waiting: number;
  readonly roles: RoleTable | undefined;
  readonly rating: Float64Array;
  readonly waited: Float64Array;
  /** Who goes first: the wait, and any time in matches that were called off. */
  readonly age: Float64Array;
  /** The spread that each accepts. */
  readonly window: Float64Array;
  /** The spread that each can be forced into. */
  readonly limit: Float64Array;
  readonly size: Int32Array;
  /** Each waiting ticket's place in order of rating. */
  readonly rank: Int32Array;
  /** Whether each has a test of other tickets. */
  readonly picky: Uint8Array;
  readonly regions: (readonly string[])[];
  /** The lanes that each may play in, favourite first. */
  readonly lanesOf: (readonly Lane[])[];
  /** The first of each one's lanes. */
  readonly homeOf: (Lane | undefined)[];
  /** The waiting tickets that a ticket would like on its team. */
  readonly wishes = new Map<number, number[]>();
  readonly lanes: readonly Lane[];
  largestParty = 1;
  hasPicky = false;
  hasOverdue = false;

  private readonly tests: (TicketTest[] | undefined)[];
  private readonly bestPing: Float64Array;
  private readonly laneMap: LaneMap;
  private readonly named: NamedRegions | undefined;

  constructor(
    readonly book: Rulebook,
    readonly view: SearchView,
    playing: number,
  ) {
    this.waiting = view.tickets.length;
    const count = this.waiting + playing;
    this.tickets = new Array<Ticket>(count);
    const layout = book.rolesIn(view.mode);
    this.roles = layout && new RoleTable(layout, count);
    this.rating = new Float64Array(count);
    this.waited = new Float64Array(count);
    this.age = new Float64Array(count);
    this.window = new Float64Array(count);
    this.limit = new Float64Array(count);
    this.size = new Int32Array(count);
    this.rank = new Int32Array(count);
    this.picky = new Uint8Array(count);
    this.lanesOf = new Array<Lane[]>(count);
    this.regions = new Array<string[]>(book.locator ? count : 0);
    this.homeOf = new Array<Lane>(count);
    this.bestPing = new Float64Array(book.locator ? count : 0);
    this.tests = new Array<undefined>(count);
    this.laneMap = new LaneMap(book);
    this.lanes = this.laneMap.lanes;
    this.named = book.locator ? undefined : new NamedRegions(view);
  }

  get hasParties(): boolean {
    return this.largestParty > 1;
  }

  /** Asks the rules about every waiting ticket, and lines the tickets up by rating. */
  *read(pace: Pace): Paced {
    const { book, waiting, named, view } = this;
    if (named) yield* pace.over(waiting, 2, (from, to) => named.note(view.tickets, from, to));
    const cost = book.rules.length * 10 + (book.locator ? 150 : 0);
    yield* pace.over(waiting, cost, (from, to) => this.enterWaiting(from, to));
    const order = yield* sortedIndexes(this.rating.subarray(0, waiting), pace);
    yield* pace.over(waiting, book.locator ? 30 : 5, (from, to) => this.lineUp(order, from, to));
    if (book.wishers.length > 0) yield* this.readWishes(pace);
  }

  /** Fills in one row. A ticket in an opening keeps the region and roles that it has there. */
  enter(at: number, ticket: Ticket, opening?: Opening): void {
    const { book, roles } = this;
    const { players } = ticket;
    const waited = waitedMs(ticket, this.view.now);
    this.tickets[at] = ticket;
    this.rating[at] = book.ratingOf(ticket);
    this.waited[at] = waited;
    this.age[at] = waited + (ticket.playedMs ?? 0);
    this.hasOverdue ||= !opening && waited >= book.patienceMs;
    this.size[at] = players.length;
    if (players.length > this.largestParty) this.largestParty = players.length;

    let window = book.maxSpread;
    let limit = window;
    for (const rule of book.windowers) {
      const accepted = book.windowOf(rule, ticket, waited);
      window = Math.min(window, accepted);
      if (rule.patienceMs === undefined) limit = Math.min(limit, accepted);
    }
    this.window[at] = window;
    this.limit[at] = limit;

    for (const rule of book.accepters) {
      const test = rule.accepts(ticket, waited);
      if (!test) continue;
      (this.tests[at] ??= []).push(test);
      this.picky[at] = 1;
      this.hasPicky = true;
    }

    roles?.enter(at, players, opening && (opening.roles ?? new Map()));

    const regions =
      book.locator &&
      (opening?.region === undefined ? book.regionsOf(ticket, waited) : [opening.region]);
    const pools = regions ?? this.named!.poolsOf(ticket, opening);
    this.lanesOf[at] = this.laneMap.lanesOf(ticket, waited, pools);
    this.homeOf[at] = this.lanesOf[at][0];
    if (!regions?.length) return;
    this.regions[at] = regions;
    this.bestPing[at] = book.locator!.pingMs?.(ticket, regions[0]!) ?? 0;
  }

  /** A ticket's ping to one of its regions. The usual answer was read with the rest of its row. */
  pingMs(at: number, region: string): number {
    if (region === this.regions[at]![0]) return this.bestPing[at]!;
    return this.book.locator!.pingMs?.(this.tickets[at]!, region) ?? 0;
  }

  /** Whether a ticket's patience has run out. */
  isOverdue(at: number): boolean {
    return this.waited[at]! >= this.book.patienceMs;
  }

  /** Whether each of two tickets passes the other's tests. */
  getOn(a: number, b: number): boolean {
    return (this.picky[a]! | this.picky[b]!) === 0 || (this.passes(a, b) && this.passes(b, a));
  }

  private enterWaiting(from: number, to: number): void {
    for (let at = from; at < to; at++) this.enter(at, this.view.tickets[at]!);
  }

  private lineUp(order: Int32Array, from: number, to: number): void {
    for (let place = from; place < to; place++) {
      const ticket = order[place]!;
      const lanes = this.lanesOf[ticket]!;
      this.rank[ticket] = place;
      for (let at = 0; at < lanes.length; at++)
        lanes[at]!.add(ticket, this.size[ticket]!, lanes, at);
    }
  }

  private passes(judge: number, other: number): boolean {
    const tests = this.tests[judge];
    if (tests) for (const test of tests) if (!test(this.tickets[other]!)) return false;
    return true;
  }

  private *readWishes(pace: Pace): Paced {
    const wishedBy = new Map<string, number[]>();
    for (let at = 0; at < this.waiting; at++) {
      for (const rule of this.book.wishers) {
        for (const id of rule.teammates(this.tickets[at]!) ?? []) {
          append(wishedBy, id, at);
          pace.steps += 20;
        }
      }
      pace.steps += 5;
      if (pace.due()) yield;
    }
    yield* pace.over(wishedBy.size > 0 ? this.waiting : 0, 30, (from, to) => {
      for (let at = from; at < to; at++) {
        for (const { id } of this.tickets[at]!.players) {
          for (const fan of wishedBy.get(id) ?? []) if (fan !== at) append(this.wishes, fan, at);
        }
      }
    });
  }
}

function append<Key>(lists: Map<Key, number[]>, key: Key, item: number): void {
  const list = lists.get(key);
  if (!list) lists.set(key, [item]);
  else if (list.at(-1) !== item) list.push(item);
}
