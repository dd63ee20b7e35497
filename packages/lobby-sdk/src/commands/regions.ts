import type { LobbyTransaction } from '../model/transaction.js';

/** The regions that the lobby's strategies and plugins can host a match in. */
export function hostedRegions(tx: LobbyTransaction): string[] {
  const regions = new Set<string>();
  for (const { strategy } of tx.settings.modes.values())
    for (const region of strategy.hostedRegions ?? []) regions.add(region);
  for (const parts of tx.parts.all)
    for (const region of parts.hostedRegions?.(tx) ?? []) regions.add(region);
  return [...regions].sort();
}
