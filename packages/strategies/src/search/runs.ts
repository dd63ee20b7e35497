import type { Pace, Paced } from './pace.js';
import type { TicketTable } from './ticket-table.js';

/**
 * Cuts solo players, sorted by rating, into matches. The tightest group is a run of neighbours, so
 * dynamic programming finds the runs that seat the most, then the longest waiters, then with the
 * least spread.
 * @returns Where each run starts in `solos`.
 */
export function* bestRuns(
  solos: readonly number[],
  table: TicketTable,
  pace: Pace,
): Paced<number[]> {
  const { capacity } = table.view.mode;
  const length = solos.length + 1;
  const best: Best = {
    matches: new Int32Array(length),
    waits: new Float64Array(length),
    spreads: new Float64Array(length),
    endsRun: new Uint8Array(length),
    earliestStart: 0,
  };
  const cost = capacity * (table.anyHasTests ? 4 : 0.5);
  yield* pace.over(solos.length, cost, (from, to) => extend(best, solos, table, from, to));

  const starts: number[] = [];
  for (let end = solos.length; end > 0;) {
    if (best.endsRun[end]) starts.push((end -= capacity));
    else end--;
  }
  return starts;
}

/** At each index, the best that can be done with that many of the solos. */
interface Best {
  readonly matches: Int32Array;
  readonly waits: Float64Array;
  readonly spreads: Float64Array;
  readonly endsRun: Uint8Array;
  /** A run that starts sooner would hold two tickets that are not compatible. */
  earliestStart: number;
}

function extend(
  best: Best,
  solos: readonly number[],
  table: TicketTable,
  from: number,
  to: number,
) {
  const { matches, waits, spreads, endsRun } = best;
  const { rating, window, age } = table;
  const { capacity } = table.view.mode;
  for (let end = from + 1; end <= to; end++) {
    const start = end - capacity;
    const last = solos[end - 1]!;
    matches[end] = matches[end - 1]!;
    waits[end] = waits[end - 1]!;
    spreads[end] = spreads[end - 1]!;
    if (table.anyHasTests) {
      for (let at = end - 2; at >= start && at >= best.earliestStart; at--) {
        if (!table.areCompatible(solos[at]!, last)) best.earliestStart = at + 1;
      }
    }
    if (start < best.earliestStart || matches[start]! + 1 < matches[end]!) continue;

    const spread = rating[last]! - rating[solos[start]!]!;
    let wait = waits[start]!;
    let at = start;
    // Whole milliseconds, so that equal sums compare equal.
    while (at < end && spread <= window[solos[at]!]!) wait += Math.floor(age[solos[at++]!]!);
    if (at < end) continue;

    const gain =
      matches[start]! + 1 - matches[end]! ||
      wait - waits[end]! ||
      spreads[end]! - spreads[start]! - spread;
    if (gain <= 0) continue;
    matches[end] = matches[start]! + 1;
    waits[end] = wait;
    spreads[end] = spreads[start]! + spread;
    endsRun[end] = 1;
  }
}
