import type { Lane } from './lanes.js';
import type { NeighbourIndex } from './neighbour-index.js';
import type { Paced } from './pace.js';
import type { Plan } from './plan.js';

// Each neighbour offers this many of its regions, and more while the ticket's allowance lasts.
const REGIONS_ALWAYS_OFFERED = 4;

/** An index of each lane's free tickets, made when it is first needed. */
export class LaneIndexes {
  private readonly made = new Map<readonly number[], NeighbourIndex>();

  constructor(private readonly plan: Plan) {}

  /** A lane's own tickets, and those that it can borrow. */
  *of(lane: Lane): Paced<NeighbourIndex> {
    return (
      this.made.get(lane.tickets) ?? (yield* this.make(lane.tickets, yield* this.lentTo(lane)))
    );
  }

  /** The tickets that a lane can borrow. All the branches of a trunk share one index of them. */
  *lentTo({ lender }: Lane): Paced<NeighbourIndex | undefined> {
    return lender && (yield* this.of(lender));
  }

  /**
   * The branches in which a ticket that plays anywhere has neighbours. The neighbours take turns to
   * offer one, so that no long list of regions crowds out another ticket's.
   */
  *branchesNear(anchor: number, windows: Float64Array): Paced<Set<Lane>> {
    const { table, pace, laneAllowance } = this.plan;
    const found = new Set<Lane>();
    for (const trunk of table.lanesOf[anchor]!) {
      const tickets = trunk.branchTickets;
      if (!tickets) continue;
      const index = this.made.get(tickets) ?? (yield* this.make(tickets));
      let near = index.around({ anchor, windows });
      const stopAt = pace.steps + laneAllowance;
      for (let turn = 0; near.length > 0; turn++) {
        if (turn >= REGIONS_ALWAYS_OFFERED && pace.steps > stopAt) break;
        for (const other of near)
          found.add(trunk.branches!.get(table.lanesOf[other]![turn]!.region!)!);
        pace.steps += 10 * near.length;
        // A ticket's lanes list all its regions in its favourite pools first.
        near = near.filter((other) => {
          const lanes = table.lanesOf[other]!;
          return lanes[turn + 1]?.trunk === lanes[0]!.trunk;
        });
      }
      if (pace.due()) yield;
    }
    return found;
  }

  private *make(tickets: readonly number[], lent?: NeighbourIndex): Paced<NeighbourIndex> {
    const index = yield* this.plan.index(tickets, lent);
    this.made.set(tickets, index);
    return index;
  }
}
