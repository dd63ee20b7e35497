import { Seating } from '../teams/seating.js';
import { GroupFinder } from './group-finder.js';
import type { Lane } from './lanes.js';
import { Needs } from './needs.js';
import { Neighbours } from './neighbours.js';
import type { Pace, Paced } from './pace.js';
import { Referee, type Group } from './referee.js';
import type { Roster } from './roster.js';

// Where searches fail slowly, as they can in very large matches, neighbours would mostly fail the
// same way. Passing over some keeps the steps wasted in proportion to the queue.
const WASTE_PER_ANCHOR = 3000;
const WASTE_PER_QUEUE = 30_000_000;
const MAX_WASTE = 2_000_000;

/** How to build a match around one ticket. */
export interface Gathering {
  /** Whether to ignore the windows that patience overrides. */
  readonly forced?: boolean;
  /** Whether the ticket is the lowest rated of its match. */
  readonly upward?: boolean;
  /** The fewest players that will do, if not a full match. */
  readonly fewest?: number;
  /** A role whose players should not be spent on other roles. */
  readonly scarceRole?: number;
}

/** The matches that a pass has in mind. They can change until the pass proposes them. */
export class Plan {
  /** Whether each ticket has a seat. */
  readonly taken: Uint8Array;
  readonly groupOf: (Group | undefined)[];
  readonly referee: Referee;
  readonly finder: GroupFinder;
  readonly teamSizes: readonly number[];
  readonly capacity: number;
  private readonly seating: Seating;

  constructor(
    readonly roster: Roster,
    readonly pace: Pace,
  ) {
    const { capacity, teams } = roster.view.mode;
    this.capacity = capacity;
    this.teamSizes = teams ?? [capacity];
    this.taken = new Uint8Array(roster.tickets.length);
    this.groupOf = new Array<undefined>(roster.waiting);
    this.referee = new Referee(roster, pace);
    this.seating = new Seating(this.teamSizes, roster.roles?.layout);
    this.finder = new GroupFinder(roster, this.seating, this.referee, pace);
  }

  add(group: Group): void {
    for (const member of group.members) {
      this.taken[member] = 1;
      this.groupOf[member] = group;
    }
  }

  remove(group: Group): void {
    for (const member of group.members) {
      this.taken[member] = 0;
      this.groupOf[member] = undefined;
    }
  }

  /** Whether a lane has the players and the roles for a full match. */
  couldFill({ players, tickets }: Lane): boolean {
    const { roster, seating, pace } = this;
    if (players < this.capacity) return false;
    return !roster.roles || new Needs(tickets, roster, seating, pace).hasRoles(0, tickets.length);
  }

  /** Those of `tickets` that have no seat. */
  free(tickets: readonly number[]): Paced<number[]> {
    return this.pace.filter(tickets, (ticket) => !this.taken[ticket]);
  }

  /** Indexes those of `tickets` that have no seat. */
  index(tickets: readonly number[]): Paced<Neighbours> {
    return Neighbours.of(tickets, this.roster, this.taken, this.pace);
  }

  /** The best group around a ticket. The plan is not changed. */
  gather(
    anchor: number,
    lane: Lane,
    neighbours: Neighbours,
    { forced, upward, fewest = this.capacity, scarceRole }: Gathering = {},
  ): Group | undefined {
    const { roster } = this;
    const windows = forced ? roster.limit : roster.window;
    let near = neighbours.around({ anchor, windows, upward });
    if (scarceRole !== undefined) {
      const isScarce = (ticket: number) => roster.roles!.playersFor(ticket, scarceRole) > 0;
      near = [...near.filter((ticket) => !isScarce(ticket)), ...near.filter(isScarce)];
    }
    const friends = roster.wishes
      .get(anchor)
      ?.filter((friend) => !this.taken[friend] && roster.lanesOf[friend]!.includes(lane));
    if (friends) near = [...new Set([...friends, ...near])];
    near.unshift(anchor);
    return this.finder.find({ candidates: near, required: 1, windows, fewest });
  }

  /** Seats each of `anchors` that is still free, if a match can be built around it. */
  *gatherEach(
    anchors: Iterable<number>,
    lane: Lane,
    neighbours: Neighbours,
    gathering?: Gathering,
  ): Paced {
    const { pace, taken } = this;
    const allowance = WASTE_PER_ANCHOR + WASTE_PER_QUEUE / this.roster.waiting;
    let wasted = 0;
    for (const anchor of anchors) {
      const before = pace.steps++;
      wasted = Math.max(0, wasted - allowance);
      if (!taken[anchor] && wasted < MAX_WASTE) {
        const group = this.gather(anchor, lane, neighbours, gathering);
        if (group) this.add(group);
        else wasted += pace.steps - before;
      }
      if (pace.due()) yield;
    }
  }
}

/** An index of each lane's free tickets, made when it is first needed. */
export class LaneIndexes {
  private readonly made = new Map<Lane, Neighbours>();

  constructor(private readonly plan: Plan) {}

  *of(lane: Lane): Paced<Neighbours> {
    if (!this.made.has(lane)) this.made.set(lane, yield* this.plan.index(lane.tickets));
    return this.made.get(lane)!;
  }
}
