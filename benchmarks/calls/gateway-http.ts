// The game servers' HTTP API on one kept-alive connection, in the handler's own process. The matches
// run on servers of a hundred slots. The timed server runs a fiftieth as many again.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { createServerHandler } from '@lobby-sdk/gateway';
import { createLobby } from 'lobby-sdk';
import { serverPool } from 'lobby-sdk/stages';
import { closedLoop } from '../load.js';
import { listen } from './gateway/listen.js';
import type { Scene } from './scene.js';

const HOUR_MS = 3_600_000;

export const scene: Scene = {
  unit: 'matches',
  usual: 1000,
  async open(store, size) {
    const servers = serverPool({
      secret: randomBytes(32),
      heartbeatTimeoutMs: HOUR_MS,
      arrivalTimeoutMs: HOUR_MS,
    });
    const modes = { others: {}, timed: {} };
    const lobby = createLobby({ name: 'calls', store, capacity: 2, modes, plugins: [servers] });
    const handler = createServerHandler({ lobby, servers, authenticate: (id) => id });
    const address = await listen(createServer(handler));
    async function post(action: string, body = {}, serverId = 'timed'): Promise<void> {
      const headers = { authorization: `Bearer ${serverId}` };
      const sent = request(`http://${address}/servers/${action}`, { method: 'POST', headers });
      const [reply] = (await once(sent.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
      const answer = await json(reply);
      if (reply.statusCode !== 200) throw new Error(`${action}: ${JSON.stringify(answer)}`);
    }

    let serial = 0;
    let playerId = '';
    let matchId = '';
    const register = (id: string, mode: string, slots = 100): Promise<void> =>
      post('register', { slots, modes: [mode], connection: { port: 7777 } }, id);
    async function offer(mode: string): Promise<void> {
      await lobby.join({ id: `player-${serial++}` }, { mode });
      await lobby.join({ id: (playerId = `player-${serial++}`) }, { mode });
      matchId = (await lobby.locate(playerId))!.match!.id;
    }
    async function fill(id: string, mode: string, slots: number, matches: number): Promise<void> {
      await register(id, mode, slots);
      await closedLoop(256, 2 * matches, () => lobby.join({ id: `player-${serial++}` }, { mode }));
      const { offers } = await servers.orders(id);
      await Promise.all(offers.map((match) => servers.acknowledge(id, match.id)));
    }
    for (let n = 0; n < size / 100; n++) await fill(`server-${n}`, 'others', 100, 100);
    await fill('timed', 'timed', 1000, size / 50);

    async function offered(): Promise<void> {
      if (matchId && !(await lobby.getMatch(matchId))?.endedAt) await lobby.cancel(matchId);
      await offer('timed');
    }
    const running = (): Promise<unknown> =>
      offered().then(() => servers.acknowledge('timed', matchId));
    const spare = (): Promise<void> => register('spare', 'others');
    let token = '';
    return {
      register: { before: () => servers.unregister('spare'), run: spare },
      heartbeat: () => post('heartbeat'),
      orders: () => post('orders'),
      acknowledge: { before: offered, run: () => post('acknowledge', { matchId }) },
      decline: { before: offered, run: () => post('decline', { matchId }) },
      redeem: {
        before: () => running().then(async () => ({ token } = await servers.token(playerId))),
        run: () => post('redeem', { token }),
      },
      abandon: { before: running, run: () => post('abandon', { matchId, playerId }) },
      finish: { before: running, run: () => post('finish', { matchId, ranks: [1, 2] }) },
      cancel: { before: running, run: () => post('cancel', { matchId }) },
      drain: {
        before: () => servers.unregister('spare').then(spare),
        run: () => post('drain', {}, 'spare'),
      },
      unregister: { before: spare, run: () => post('unregister', {}, 'spare') },
    };
  },
};
