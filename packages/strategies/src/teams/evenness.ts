/**
 * Whether a short match is fair in numbers: teams that have players and the same configured size
 * differ by one player at most.
 * @param headcounts - The players on each team.
 */
export function isEven(headcounts: readonly number[], teamSizes: readonly number[]): boolean {
  const ranges = new Map<number, readonly [fewest: number, most: number]>();
  return headcounts.every((players, team) => {
    if (players === 0) return true;
    const [fewest, most] = ranges.get(teamSizes[team]!) ?? [players, players];
    const range = [Math.min(fewest, players), Math.max(most, players)] as const;
    ranges.set(teamSizes[team]!, range);
    return range[1] - range[0] <= 1;
  });
}
