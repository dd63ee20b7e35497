import type { Player } from '@lobby-sdk/core';

/** A player's id, and a value for some of their fields: `null` where they have none. */
export type PlayerPatch = { readonly id: string } & Readonly<Record<string, unknown>>;

/**
 * Finds the fields in which any of `views` differs from `base`. A ticket stores
 * these rather than whole players, so that its size does not multiply with its modes.
 * @returns A function that picks those fields from any view of the same players.
 */
export function differingFields(
  base: readonly Player[],
  views: readonly (readonly Player[])[],
): (players: readonly Player[]) => PlayerPatch[] {
  const fields = base.map((player, at) => {
    const keys = new Set<keyof Player>();
    for (const view of views) {
      for (const key of Object.keys({ ...player, ...view[at] }) as (keyof Player)[])
        if (view[at]![key] !== player[key]) keys.add(key);
    }
    return [...keys];
  });
  return (players) =>
    players.map((player, at) => ({
      ...Object.fromEntries(fields[at]!.map((key) => [key, player[key] ?? null])),
      id: player.id,
    }));
}

export function patched(
  players: readonly Player[],
  patches: readonly PlayerPatch[] = [],
): Player[] {
  const byId = new Map(patches.map((patch) => [patch.id, patch]));
  return players.map((player) => {
    const patch = byId.get(player.id);
    const fields = Object.entries({ ...player, ...patch });
    return Object.fromEntries(fields.filter(([key]) => patch?.[key] !== null)) as unknown as Player;
  });
}
