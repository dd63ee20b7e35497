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
    const keys: string[] = [];
    for (const view of views) {
      addDiffering(keys, view[at]!, player);
      addDiffering(keys, player, view[at]!);
    }
    return keys;
  });
  return (players) =>
    players.map((player, at) => {
      const patch: Record<string, unknown> = {};
      for (const key of fields[at]!) patch[key] = player[key as keyof Player] ?? null;
      patch.id = player.id;
      return patch as PlayerPatch;
    });
}

function addDiffering(keys: string[], player: Player, other: Player): void {
  for (const key in player)
    if (player[key as keyof Player] !== other[key as keyof Player] && !keys.includes(key))
      keys.push(key);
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
