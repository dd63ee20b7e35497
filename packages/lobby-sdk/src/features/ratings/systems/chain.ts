import { truncateToDraw, truncateToWin } from './normal.js';
import { endOfTie, type Side } from './side.js';

const MAX_SWEEPS = 50;
const TOLERANCE = 1e-5;

/**
 * One team's performance, measured from its expected value, with the messages from the comparisons
 * above and below it. A message is a precision and a pull, which is precision times mean.
 */
interface Link {
  readonly side: Side;
  readonly variance: number;
  precisionAbove: number;
  pullAbove: number;
  precisionBelow: number;
  pullBelow: number;
  offset: number;
}

/**
 * Expectation propagation along the finishing order, which sets each side's `surprise` and
 * `information`.
 * @param marginPerPlayer - The draw margin of two teams, over the root of their player count.
 */
export function propagate(
  order: readonly Side[],
  varianceOf: (side: Side) => number,
  marginPerPlayer: number,
): void {
  const links = order.map((side) => ({
    side,
    variance: varianceOf(side),
    precisionAbove: 0,
    pullAbove: 0,
    precisionBelow: 0,
    pullBelow: 0,
    offset: 0,
  }));
  const last = links.length - 2;
  const compareAt = (at: number): number => compare(links[at]!, links[at + 1]!, marginPerPlayer);
  compareAt(0);
  for (let sweep = 0, change = last; change > TOLERANCE && sweep < MAX_SWEEPS; sweep++) {
    change = 0;
    for (let at = 1; at <= last; at++) change = Math.max(change, compareAt(at));
    for (let at = last - 1; at >= 0; at--) change = Math.max(change, compareAt(at));
  }

  for (const link of links) {
    const precision = link.precisionAbove + link.precisionBelow;
    link.side.information = precision / (1 + precision * link.variance);
    link.offset = (link.pullAbove + link.pullBelow) / (1 / link.variance + precision);
  }
  if (last > 0) evenOutTies(links, order);
  for (const link of links) link.side.surprise = link.offset / link.variance;
}

// Updates the messages between two neighbours, and returns how far their difference moved.
function compare(upper: Link, lower: Link, marginPerPlayer: number): number {
  const upperVariance = 1 / (1 / upper.variance + upper.precisionAbove);
  const lowerVariance = 1 / (1 / lower.variance + lower.precisionBelow);
  const upperMean = upper.pullAbove * upperVariance;
  const lowerMean = lower.pullBelow * lowerVariance;
  const spread = Math.sqrt(upperVariance + lowerVariance);
  const lead = (upper.side.total - lower.side.total + (upperMean - lowerMean)) / spread;
  const players = upper.side.players.length + lower.side.players.length;
  const margin = (marginPerPlayer * Math.sqrt(players)) / spread;
  const { shift, shrink } =
    upper.side.rank === lower.side.rank
      ? truncateToDraw(lead, margin)
      : truncateToWin(lead, margin);

  const upperNoise = lowerVariance + upperVariance * (1 - shrink);
  const lowerNoise = upperVariance + lowerVariance * (1 - shrink);
  upper.precisionBelow = shrink / upperNoise;
  upper.pullBelow = (upperMean * shrink + shift * spread) / upperNoise;
  lower.precisionAbove = shrink / lowerNoise;
  lower.pullAbove = (lowerMean * shrink - shift * spread) / lowerNoise;

  const offset = upperMean + (upperVariance / spread) * shift;
  const change = Math.abs(offset - upper.offset) / spread;
  upper.offset = offset;
  return change;
}

// The chain compares only neighbours. So equal teams that tie get different results from their
// position in it, and the end of a long tie can drift past a team that beat it. The exact posterior
// does neither, so both are corrected here.
function evenOutTies(links: readonly Link[], order: readonly Side[]): void {
  let ceiling = Infinity;
  for (let start = 0, end: number; start < links.length; start = end) {
    end = endOfTie(order, start);
    let lowest = Infinity;
    for (let first = start, next: number; first < end; first = next) {
      const { side, variance } = links[first]!;
      let sum = 0;
      for (next = first; next < end; next++) {
        const link = links[next]!;
        if (link.side.total !== side.total || link.variance !== variance) break;
        sum += link.offset;
      }
      const lead = side.total - order[0]!.total;
      const offset = Math.min(sum / (next - first), ceiling - lead);
      for (let at = first; at < next; at++) links[at]!.offset = offset;
      lowest = Math.min(lowest, lead + offset);
    }
    ceiling = lowest;
  }
}
