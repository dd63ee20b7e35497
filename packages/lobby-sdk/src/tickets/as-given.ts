// A rematch or requeue asks for a ticket again. Hooks only add, so they must see the players as the
// caller gave them, or a lapsed avoid or penalty would stick.
import type { Player } from '@lobby-sdk/core';

/** A player's id, and the given value of each field that hooks changed: `null` where it had none. */
export type Overwritten = { readonly id: string } & Readonly<Record<string, unknown>>;

/** @param views - The players as the hooks left them, for each mode. */
export function overwrittenIn(
  given: readonly Player[],
  views: readonly (readonly Player[])[],
): Overwritten[] {
  return given.map((player, at) => {
    const before: Record<string, unknown> = {};
    for (const view of views) {
      for (const key of Object.keys(view[at]!) as (keyof Player)[]) {
        if (view[at]![key] !== player[key]) before[key] = player[key] ?? null;
      }
    }
    return { ...before, id: player.id };
  });
}

export function asGiven(
  players: readonly Player[],
  overwritten: readonly Overwritten[] = [],
): Player[] {
  const byId = new Map(overwritten.map((before) => [before.id, before]));
  return players.map((player) => {
    const before = byId.get(player.id);
    const fields = Object.entries({ ...player, ...before });
    return Object.fromEntries(
      fields.filter(([key]) => before?.[key] !== null),
    ) as unknown as Player;
  });
}
