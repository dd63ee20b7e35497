// A game server: it makes the calls that the run sends it, and reports what it launches and hears.
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby } from 'lobby-sdk';
import type { Report, Request } from './fleet.js';
import { lobbyOptions } from './options.js';

const report = (message: Report): Promise<unknown> =>
  new Promise((resolve) => process.send!(message, resolve));

const lobby = createLobby({
  ...lobbyOptions,
  store: redisStore({ url: process.argv[2] }),
  async onMatch({ id, players }) {
    await report({ type: 'launched', matchId: id, playerIds: players.map((player) => player.id) });
  },
});
lobby.on('stage:changed', ({ matchId, playerIds }) =>
  report({ type: 'stage', matchId, playerIds }),
);
lobby.on('resync', ({ reason }) => report({ type: 'notice', what: `resync (${reason})` }));
lobby.on('error', ({ code }) => report({ type: 'notice', what: code }));

process.on('message', ({ id, method, args }: Request) => {
  (lobby[method] as (...given: unknown[]) => Promise<unknown>)(...args).then(
    (value) => report({ type: 'reply', id, reply: { value } }),
    ({ code = 'CRASH', message }: Error & { code?: string }) =>
      report({ type: 'reply', id, reply: { code, message } }),
  );
});
process.on('disconnect', () => process.exit());

await report({ type: 'ready' });
