import type { Pace, Paced } from './pace.js';
import type { Roster } from './roster.js';

/**
 * Cuts solo players, sorted by rating, into matches. The tightest group is a run of neighbours, so
 * dynamic programming finds the runs that seat the most, then the longest waiters, then with the
 * least spread.
 * @returns Where each run starts in `solos`.
 */
export function* bestRuns(solos: readonly number[], roster: Roster, pace: Pace): Paced<number[]> {
  const { rating, window, waited } = roster;
  const { capacity } = roster.view.mode;
  // The best that can be done with the first `end` solos.
  const matches = new Int32Array(solos.length + 1);
  const waits = new Float64Array(solos.length + 1);
  const spreads = new Float64Array(solos.length + 1);
  const endsRun = new Uint8Array(solos.length + 1);
  let earliestStart = 0;

  yield* pace.over(solos.length, capacity * (roster.hasPicky ? 4 : 0.5), (from, to) => {
    for (let end = from + 1; end <= to; end++) {
      const start = end - capacity;
      const last = solos[end - 1]!;
      matches[end] = matches[end - 1]!;
      waits[end] = waits[end - 1]!;
      spreads[end] = spreads[end - 1]!;
      if (roster.hasPicky) {
        for (let at = end - 2; at >= start && at >= earliestStart; at--) {
          if (!roster.getOn(solos[at]!, last)) earliestStart = at + 1;
        }
      }
      if (start < earliestStart || matches[start]! + 1 < matches[end]!) continue;

      const spread = rating[last]! - rating[solos[start]!]!;
      let wait = waits[start]!;
      let at = start;
      // Whole milliseconds, so that equal sums compare equal.
      while (at < end && spread <= window[solos[at]!]!) wait += Math.floor(waited[solos[at++]!]!);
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
  });

  const starts: number[] = [];
  for (let end = solos.length; end > 0;) {
    if (endsRun[end]) starts.push((end -= capacity));
    else end--;
  }
  return starts;
}
