import type { Source } from '@lobby-sdk/core/internal';
import type { Lobby, Location } from 'lobby-sdk';

/** What a player is doing in a lobby. */
export type Activity = 'in-queue' | 'in-match';

export function activityAt(location: Location | undefined): Activity | undefined {
  if (!location?.ticket) return undefined;
  return location.match ? 'in-match' : 'in-queue';
}

/**
 * A lobby as a source, by player id. It wakes when that player's ticket, match or stage changes, and
 * not for what others do in their room, since each wake costs the subscriber a read.
 */
export function movesIn(lobby: Pick<Lobby, 'watch'>): Source {
  return {
    watch(playerId, waker) {
      let last: string | undefined;
      return lobby.watch(playerId, (location) => {
        const progress = progressOf(playerId, location);
        if (progress === last) return;
        last = progress;
        waker.wake();
      });
    },
  };
}

function progressOf(playerId: string, location: Location | undefined): string {
  const { ticket, match, stage } = location ?? {};
  const hasLeft = match?.abandoned.includes(playerId) || match?.excused?.includes(playerId);
  if (!ticket && !match) return '';
  return JSON.stringify([ticket?.id, match?.id, match?.state, stage?.name, hasLeft]);
}
