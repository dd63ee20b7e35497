import { toRoom, type RoomRecord } from '../rooms/room.js';
import type { LobbyStatus } from './lobby.js';
import type { Session } from './session.js';

const byListing = (a: RoomRecord, b: RoomRecord): number =>
  Number(a.kind === 'dynamic') - Number(b.kind === 'dynamic') ||
  a.priority - b.priority ||
  a.order - b.order;

/** Only the cheap gathering runs in the command, which a conflict may repeat. */
export function statusOf(session: Session): Promise<LobbyStatus> {
  return session.run(
    ({ base, tables }) => ({
      rooms: Array.from(base.entries(tables.rooms), ([, room]) => room),
      waiting: base.count(tables.queue),
    }),
    ({ rooms, waiting }) => ({ rooms: rooms.sort(byListing).map(toRoom), waiting }),
  );
}
