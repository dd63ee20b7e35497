import type { LobbyTransaction } from './transaction.js';

/** The regions that the lobby's strategies and plugins can host a match in. */
export function hostedRegions({ base, settings, extensions }: LobbyTransaction): string[] {
  const regions = new Set<string>();
  for (const { strategy } of settings.modes.values())
    for (const region of strategy.hostedRegions ?? []) regions.add(region);
  for (const parts of extensions)
    for (const region of parts.hostedRegions?.(base) ?? []) regions.add(region);
  return [...regions].sort();
}
