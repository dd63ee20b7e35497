import { storeError } from './errors.js';
import type { Router } from './router.js';

const SCAN_COUNT = 1000;

/** Servers go by their run ids, since a cursor of `SCAN` means nothing after a restart or a failover. */
type Cursor = [done: string[], runId?: string, at?: string];

/** One page of the hashes that match a pattern, over all primaries. */
export async function scanHashes(
  router: Router,
  pattern: string,
  cursor: string | undefined,
): Promise<{ keys: string[]; cursor?: string }> {
  const [done, runId, at]: Cursor = cursor === undefined ? [[]] : JSON.parse(cursor);
  const servers = await Promise.all(
    (await router.primaries()).map(async (primary) => {
      const connection = await primary.commands
        .connect()
        .catch((error: unknown) => Promise.reject(storeError(primary.address, error)));
      return { primary, connection, id: primary.info?.runId ?? primary.address };
    }),
  );
  const left = servers.filter(({ id }) => !done.includes(id));
  const server = left.find(({ id }) => id === runId) ?? left[0];
  if (!server) return { keys: [] };
  const { primary, connection, id } = server;
  const words = [id === runId ? at! : '0', 'MATCH', pattern, 'COUNT', SCAN_COUNT, 'TYPE', 'hash'];
  const reply = await connection
    .send('scan', words)
    .catch((error: unknown) => Promise.reject(storeError(primary.address, error)));
  const [next, keys] = reply as [string, string[]];
  if (next !== '0') return { keys, cursor: JSON.stringify([done, id, next]) };
  return left.length === 1 ? { keys } : { keys, cursor: JSON.stringify([[...done, id]]) };
}
