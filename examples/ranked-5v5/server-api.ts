// The calls that game servers may make. They travel over the channel of a forked process here;
// across machines, put them behind the gateway or your own authenticated API.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { lobby, pool } from './matchmaker.js';

const { register, heartbeat, acknowledge, redeem } = pool;
const api = { register, heartbeat, acknowledge, redeem, finish: lobby.finish };

export type ServerApi = typeof api;
export type Call = { id: number; name: keyof ServerApi; args: unknown[] };
export type Reply = { id: number; value?: unknown; error?: string };

/** Starts a game server, and resolves once it has asked to register. */
export async function startGameServer(serverId: string, region: string): Promise<ChildProcess> {
  const child = fork(new URL('game-server.ts', import.meta.url), [serverId, region]);
  const reply = (message: Reply) => child.send(message, () => {});
  child.on('message', ({ id, name, args }: Call) => {
    (api[name] as (...args: unknown[]) => Promise<unknown>)(...args).then(
      (value) => reply({ id, value }),
      (error: Error) => reply({ id, error: error.message }),
    );
  });
  await once(child, 'message');
  return child;
}
