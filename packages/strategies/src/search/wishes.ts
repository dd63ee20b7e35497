import type { Ticket } from '@lobby-sdk/core';
import type { Pace, Paced } from './pace.js';
import type { RuleSet } from './rule-set.js';

/** For each ticket that has any, the other `tickets` that it would like on its team, oldest first. */
export function* readWishes(
  ruleSet: RuleSet,
  tickets: readonly Ticket[],
  pace: Pace,
): Paced<Map<number, number[]>> {
  const lists: { wisher: number; ids: readonly string[] }[] = [];
  let wished = 0;
  yield* pace.each(tickets.length, (wisher) => {
    const before = wished;
    for (const rule of ruleSet.teammateRules) {
      const ids = rule.teammates(tickets[wisher]!);
      if (ids?.length) lists.push({ wisher, ids });
      wished += ids?.length ?? 0;
    }
    return 5 + wished - before;
  });

  // Indexed by who waits, not by who is wished for: lists can name far more players than there are.
  const ticketOf = new Map<string, number>();
  yield* pace.each(wished > 0 ? tickets.length : 0, (at) => {
    const { players } = tickets[at]!;
    for (let player = 0; player < players.length; player++) ticketOf.set(players[player]!.id, at);
    return 20 * players.length;
  });

  const wishes = new Map<number, number[]>();
  yield* pace.each(lists.length, (at) => {
    const { wisher, ids } = lists[at]!;
    const friends = new Set(wishes.get(wisher));
    for (let next = 0; next < ids.length; next++) friends.add(ticketOf.get(ids[next]!) ?? wisher);
    friends.delete(wisher);
    if (friends.size > 0) wishes.set(wisher, [...friends].sort(byWait));
    return 20 * ids.length;
  });
  return wishes;
}

const byWait = (a: number, b: number): number => a - b;
