import { matchMaker, QueueRoom, Room } from '@colyseus/core';
import type { Player } from 'lobby-sdk';

const HOUR_MS = 3_600_000;

class GameRoom extends Room {
  override maxClients = 4;
  override patchRate = HOUR_MS;
  override seatReservationTimeout = HOUR_MS / 1000;
}

/** Returns a function that times one cycle of Colyseus's QueueRoom, until every seat is sent. */
export async function queueRoomTimer(): Promise<(players: Player[]) => Promise<number>> {
  await matchMaker.setup();
  matchMaker.defineRoomType('game', GameRoom);
  await matchMaker.accept();

  return async (players) => {
    const queue = new QueueRoom();
    queue.matchRoomName = 'game';
    let seats = 0;
    let finish = (): void => {};
    const seated = new Promise<void>((resolve) => (finish = resolve));
    for (const { id, rating } of players) {
      const send = (type: string) => type === 'seat' && ++seats === players.length && finish();
      const leave = (_: number, reason: string) => {
        throw new Error(`QueueRoom failed: ${reason}`);
      };
      const client = { sessionId: id, send, leave } as never;
      queue.clients.push(client);
      queue.addToQueue(client, { rank: rating! });
    }
    globalThis.gc?.();
    const start = performance.now();
    queue.reassignMatchGroups();
    await seated;
    const elapsedMs = performance.now() - start;
    await Promise.all(matchMaker.disconnectAll());
    return elapsedMs;
  };
}
