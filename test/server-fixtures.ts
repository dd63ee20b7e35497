import { serverPool, type ServerPoolOptions } from 'lobby-sdk/stages';
import type { LobbyOptions } from 'lobby-sdk';
import type { cluster } from './stage-fixtures.js';

export const secret = 'a secret of at least thirty-two bytes';

export const server = (id: string, rest = {}) => ({
  id,
  slots: 1,
  connection: { host: id },
  ...rest,
});

/** One process with a server pool, whose servers need no heartbeats unless the test says so. */
export function withPool(
  { open }: ReturnType<typeof cluster>,
  poolOptions: Partial<ServerPoolOptions> = {},
  options: LobbyOptions = {},
) {
  const pool = serverPool({ secret, heartbeatTimeoutMs: 3_600_000, ...poolOptions });
  const lobby = open({ capacity: 2, ...options, plugins: [pool] });
  return {
    pool,
    lobby,
    offersOf: async (serverId: string) => (await pool.orders(serverId)).offers.map(({ id }) => id),
    arrive: async (playerId: string) => {
      const { serverId, token } = await pool.token(playerId);
      return pool.redeem(serverId, token);
    },
    heard(event: `servers:${string}`) {
      const payloads: unknown[] = [];
      lobby.on(event, (payload) => payloads.push(payload));
      return payloads;
    },
  };
}
