import type { Opening, SearchView, Ticket } from '@lobby-sdk/core';
import type { PoolKey } from '../rules/rule.js';

// A ticket that plays anywhere is in the lane of each region, so their number must have a bound.
const MAX_SHARED_REGIONS = 64;
const UNNAMED: readonly PoolKey[] = [undefined];

/** Holds tickets to their own `regions` where no rule chooses a region. */
export class NamedRegions {
  /** The regions that those who name none are offered to: running matches', then by wait. */
  private readonly names = new Set<string>();
  private anywhere: readonly PoolKey[] | undefined;

  constructor({ openings }: SearchView) {
    for (const { region } of openings) if (region !== undefined) this.names.add(region);
  }

  /** Notes what some of the waiting tickets name. All are noted before any is given its pools. */
  note(tickets: readonly Ticket[], from: number, to: number): void {
    for (let at = from; at < to && this.names.size < MAX_SHARED_REGIONS; at++) {
      const { regions } = tickets[at]!;
      if (regions) for (const region of regions) this.names.add(region);
    }
  }

  /** A ticket's pools by region, or `undefined` when nobody names one. */
  poolsOf(ticket: Ticket, opening: Opening | undefined): readonly PoolKey[] | undefined {
    if (this.names.size === 0) return undefined;
    if (opening) return opening.region === undefined ? UNNAMED : [opening.region];
    return ticket.regions ?? (this.anywhere ??= [...UNNAMED, ...this.names]);
  }
}
