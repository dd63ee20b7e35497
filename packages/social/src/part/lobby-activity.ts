import type { Source } from '@lobby-sdk/core/internal';
import type { Lobby, Location } from 'lobby-sdk';

export const MOVES_ONLY = { movesOnly: true };

/** What a player is doing in a lobby. */
export type Activity = 'in-queue' | 'in-match';

export function activityAt(location: Location | undefined): Activity | undefined {
  if (!location?.ticket) return undefined;
  return location.match ? 'in-match' : 'in-queue';
}

/** A lobby as a source, by player id. It wakes when that player's own ticket, match or stage changes. */
export function movesIn(lobby: Pick<Lobby, 'watch'>): Source {
  return { watch: (playerId, waker) => lobby.watch(playerId, () => waker.wake(), MOVES_ONLY) };
}
