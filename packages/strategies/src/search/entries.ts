import type { Ticket } from '@lobby-sdk/core';

/** How many entries a ticket has in the lists that rules read. Reading it takes time in proportion. */
export function entriesIn({ players, regions }: Ticket): number {
  let entries = regions?.length ?? 0;
  for (let at = 0; at < players.length; at++) {
    const { avoid, roles } = players[at]!;
    entries += (avoid?.length ?? 0) + (roles?.length ?? 0);
  }
  return entries;
}
