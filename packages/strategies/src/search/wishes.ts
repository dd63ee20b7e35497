import type { Ticket } from '@lobby-sdk/core';
import type { Pace, Paced } from './pace.js';
import type { Rulebook } from './rulebook.js';

/** For each ticket that has any, the other `tickets` that it would like on its team, oldest first. */
export function* readWishes(
  book: Rulebook,
  tickets: readonly Ticket[],
  pace: Pace,
): Paced<Map<number, number[]>> {
  const lists: { fan: number; ids: readonly string[] }[] = [];
  let wished = 0;
  yield* pace.each(tickets.length, (fan) => {
    const before = wished;
    for (const rule of book.wishers) {
      const ids = rule.teammates(tickets[fan]!);
      if (ids?.length) lists.push({ fan, ids });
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
    const { fan, ids } = lists[at]!;
    const friends = new Set(wishes.get(fan));
    for (let next = 0; next < ids.length; next++) friends.add(ticketOf.get(ids[next]!) ?? fan);
    friends.delete(fan);
    if (friends.size > 0) wishes.set(fan, [...friends].sort(byWait));
    return 20 * ids.length;
  });
  return wishes;
}

const byWait = (a: number, b: number): number => a - b;
