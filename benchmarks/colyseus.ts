// Colyseus's matchmaker, set up to its advantage: no sockets, no timers that fire, and rooms that
// are disposed of without the caller waiting. It is module-level state, so use one per process.
import { matchMaker, Room } from '@colyseus/core';
import { RedisDriver } from '@colyseus/redis-driver';
import { RedisPresence } from '@colyseus/redis-presence';

const HOUR_SECONDS = 3600;

export interface Colyseus {
  /** Seats one player in a room of 4. Callers with different keys never compete. */
  join(key?: number): Promise<unknown>;
  /** Disposes of the rooms that were kept. */
  clear(): Promise<unknown>;
}

export async function startColyseus(
  options: { redisUrl?: string; keepRooms?: boolean } = {},
): Promise<Colyseus> {
  const { redisUrl, keepRooms } = options;
  if (redisUrl) await matchMaker.setup(new RedisPresence(redisUrl), new RedisDriver(redisUrl));
  else await matchMaker.setup();

  class Four extends Room {
    override maxClients = 4;
    override seatReservationTimeout = HOUR_SECONDS;
    override onCreate(): void {
      this.patchRate = HOUR_SECONDS * 1000;
    }
  }
  const kept: Room[] = [];
  const dispose = (room: Room): Promise<unknown> => room.disconnect().catch(() => {});
  const onLock = (room: Room): void =>
    void (keepRooms ? kept.push(room) : setImmediate(dispose, room));
  matchMaker.defineRoomType('shared', Four).on('lock', onLock);
  matchMaker
    .defineRoomType('keyed', Four)
    .filterBy(['key'] as never)
    .on('lock', onLock);
  await matchMaker.accept();

  return {
    join: (key) =>
      key === undefined
        ? matchMaker.joinOrCreate('shared')
        : matchMaker.joinOrCreate('keyed', { key }),
    clear: () => Promise.all(kept.splice(0).map(dispose)),
  };
}
