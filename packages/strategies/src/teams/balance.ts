import { ExactSplit, isSmall } from './exact-split.js';
import { greedySplit } from './greedy-split.js';
import { partyBalanceOf, pricesOf } from './quality.js';
import { ANY_TEAM } from './seating.js';
import { headcounts, type Split } from './split.js';

const prices = pricesOf({});
const exact = /* @__PURE__ */ new ExactSplit(prices.teamGap);

/**
 * Moves tickets between teams until their mean ratings are as near as the searcher would make them.
 * Every team keeps its number of players. The lists run in step, one entry a ticket.
 * @param teams - A team for each ticket that is known to work.
 */
export function balanceTeams(
  ratings: readonly number[],
  sizes: readonly number[],
  teams: readonly number[],
  teamSizes: readonly number[],
): number[] {
  const given: Split = {
    ratings,
    sizes,
    teams,
    teamSizes,
    pinned: 0,
    wishes: [],
    roles: undefined,
    roleSeats: [],
  };
  const split: Split = {
    ...given,
    teams: teams.map((team, at) => (sizes[at] === 1 ? ANY_TEAM : team)),
    teamSizes: headcounts(given, teams),
  };
  if (!isSmall(split)) return greedySplit(split);
  const extraCost = sizes.some((size) => size > 1)
    ? (tried: readonly number[]) =>
        prices.partyBalance * (1 - partyBalanceOf(sizes, tried, teamSizes.length))
    : undefined;
  return exact.solve(split, split.teamSizes, extraCost, false) ?? greedySplit(split);
}
