// Four modes at once: half the players are in matches, a quarter wait in a ranked queue in which
// nobody suits anybody, and a quarter are in ready checks. There is a hosted room for every ten.
import { createLobby, skillWindow, type Player, type TicketOptions } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';
import { closedLoop } from '../load.js';
import type { Scene } from './scene.js';

export const scene: Scene = {
  unit: 'players',
  usual: 10_000,
  async open(store, size) {
    const lobby = createLobby({
      name: 'calls',
      store,
      modes: {
        casual: { capacity: 6, teams: 2 },
        world: { capacity: 6, backfill: true },
        ranked: { capacity: 6, teams: 2, strategy: skillWindow() },
        checked: { capacity: 6, stages: [readyCheck({ timeoutMs: 600_000 })] },
      },
    });
    let serial = 0;
    let id = '';
    const newcomer = (): Player => ({ id: (id = `player-${serial++}`), rating: 900 * serial });
    const join = (options: TicketOptions): Promise<unknown> => lobby.join(newcomer(), options);
    const enqueue = (): Promise<unknown> => lobby.enqueue(newcomer(), { mode: 'ranked' });
    const host = (): Promise<{ id: string }> =>
      lobby.createRoom({ mode: 'casual', data: { map: `map-${serial++ % 23}` } });
    const sixes = (count: number): number => 6 * Math.round(count / 6);

    await closedLoop(256, sixes(size / 2), () => join({ mode: 'casual' }));
    await closedLoop(256, size / 4, enqueue);
    const waiting = id;
    await closedLoop(256, sixes(size / 4), () => join({ mode: 'checked' }));
    await closedLoop(256, size / 10, host);
    await lobby.tick();

    let matchId = '';
    let roomId = '';
    /** Joins until a match forms. */
    const matchIn = (mode: string) => async (): Promise<void> => {
      for (matchId = ''; !matchId;) {
        await join({ mode });
        matchId = (await lobby.locate(id))?.match?.id ?? '';
      }
    };
    const before = matchIn('casual');
    const seated = (round: number): string => `player-${(round * 7) % sixes(size / 2)}`;
    return {
      join: () => join({ mode: 'casual' }),
      'join, repeated': (round) => lobby.join({ id: seated(round) }, { mode: 'casual' }),
      'enqueue and leave': () => enqueue().then(() => lobby.leave(id)),
      abandon: { before, run: () => lobby.abandon(id) },
      'connect and close': (round) => lobby.connect(`guest-${round}`).then((each) => each.close()),
      disconnect: {
        before: () => lobby.reconnect(waiting),
        run: () => lobby.disconnect(waiting),
      },
      reconnect: {
        before: () => lobby.disconnect(waiting),
        run: () => lobby.reconnect(waiting),
      },
      act: { before: matchIn('checked'), run: () => lobby.act(id, { type: 'accept' }) },
      finish: { before, run: () => lobby.finish(matchId, { ranks: [1, 2] }) },
      cancel: { before, run: () => lobby.cancel(matchId) },
      release: { before, run: () => lobby.release(matchId) },
      closeBackfill: { before: matchIn('world'), run: () => lobby.closeBackfill(matchId) },
      getMatch: () => lobby.getMatch(matchId),
      locate: (round) => lobby.locate(seated(round)),
      explain: () => lobby.explain(waiting),
      'explain, after a change': {
        before: () => enqueue().then(() => lobby.leave(id)),
        run: () => lobby.explain(waiting),
      },
      listRooms: (round) => lobby.listRooms({ where: { map: `map-${round % 23}` } }),
      'listRooms, none fit': () => lobby.listRooms({ where: { map: 'retired' } }),
      createRoom: host,
      startRoom: {
        async before() {
          roomId = (await host()).id;
          await Promise.all([join({ roomId }), join({ roomId })]);
        },
        run: () => lobby.startRoom(roomId),
      },
      closeRoom: {
        before: async () => (roomId = (await host()).id),
        run: () => lobby.closeRoom(roomId),
      },
      status: () => lobby.status(),
      metrics: () => lobby.metrics(),
      'tick, nothing new': () => lobby.tick(),
      'tick, one new ticket': { before: enqueue, run: () => lobby.tick() },
    };
  },
};
