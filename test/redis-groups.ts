import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { freePort, startRedis, type RedisServer } from './redis-server.js';

const SLOTS = 16384;
const PATIENCE_MS = 45_000;

/** Runs one command on a connection of its own. */
export async function command(
  { port }: RedisServer,
  name: string,
  ...args: (string | number)[]
): Promise<unknown> {
  const redis = new Redis({
    host: '127.0.0.1',
    port,
    protocol: 2,
    retryStrategy: null,
    enableReadyCheck: false,
    disconnectTimeout: 0,
  });
  redis.on('error', () => {});
  return redis.call(name, ...args).finally(() => redis.disconnect());
}

/** Waits for a server to reach a state, which only polling can tell. A failed look counts as no. */
export async function until(what: string, isSo: () => Promise<unknown> | unknown): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await (async () => isSo())().catch(() => false))) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(25);
  }
}

export async function says(server: RedisServer, pattern: RegExp, ...words: string[]) {
  const [name = 'info', ...args] = words;
  return pattern.test(String(await command(server, name, ...args)));
}

/** Waits until the primary has a replica that acknowledges writes. */
export async function untilReplicated(primary: RedisServer): Promise<void> {
  await until('a replica is in step', async () => {
    // Replicas report an offset only once something has been written.
    await command(primary, 'eval', "return redis.call('PUBLISH', 'ping', '')", 0);
    return says(primary, /state=online,offset=[1-9]/);
  });
}

export async function startReplica(primary: RedisServer, config: string[] = []) {
  const replica = await startRedis({ config: [`replicaof 127.0.0.1 ${primary.port}`, ...config] });
  await untilReplicated(primary);
  return replica;
}

const stopAll = async (servers: RedisServer[]): Promise<void> =>
  void (await Promise.all(servers.map((server) => server.stop())));

/** A primary and a replica, watched by Sentinels under the name `main`. */
export async function startSentinel(sentinelCount = 1) {
  const primary = await startRedis();
  const servers = [primary, await startReplica(primary)];
  const config = [
    `sentinel monitor main 127.0.0.1 ${primary.port} ${Math.floor(sentinelCount / 2) + 1}`,
    'sentinel down-after-milliseconds main 1500',
    'sentinel failover-timeout main 3000',
  ];
  const sentinels = await Promise.all(
    Array.from({ length: sentinelCount }, () => startRedis({ sentinel: true, config })),
  );
  const knowsAll = new RegExp(`slaves=1,sentinels=${sentinelCount}`);
  for (const sentinel of sentinels) {
    await until('Sentinel knows everyone', async () => {
      const isLinked = await says(sentinel, /link-status,ok/, 'sentinel', 'replicas', 'main');
      return isLinked && says(sentinel, knowsAll);
    });
  }
  return {
    url: `redis+sentinel://${sentinels.map(({ port }) => `127.0.0.1:${port}`).join(',')}/main`,
    servers,
    sentinels,
    /** The server that the first Sentinel names as the primary now. */
    async primary(): Promise<RedisServer> {
      const address = await command(sentinels[0]!, 'sentinel', 'get-master-addr-by-name', 'main');
      return servers.find(({ port }) => port === Number((address as string[])[1]))!;
    },
    stop: () => stopAll([...sentinels, ...servers]),
  };
}

/** A Cluster of three primaries, each with a replica if asked. */
export async function startCluster({ replicas = false } = {}) {
  const busPorts = new Map<RedisServer, number>();
  for (let count = replicas ? 6 : 3; count > 0; count--) {
    const busPort = await freePort();
    const config = [
      'cluster-enabled yes',
      `cluster-port ${busPort}`,
      'cluster-node-timeout 2000',
      'cluster-allow-replica-migration no',
      'repl-ping-replica-period 1',
    ];
    busPorts.set(await startRedis({ config }), busPort);
  }
  const servers = [...busPorts.keys()];
  const idOf = async (server: RedisServer) => String(await command(server, 'cluster', 'myid'));
  const boundary = (index: number): number => Math.floor((SLOTS * index) / 3);
  for (const [index, server] of servers.entries()) {
    await command(server, 'cluster', 'set-config-epoch', index + 1);
    if (index >= 3) continue;
    await command(server, 'cluster', 'addslotsrange', boundary(index), boundary(index + 1) - 1);
  }
  for (const [index, server] of servers.entries()) {
    for (const other of servers.slice(0, index)) {
      await command(server, 'cluster', 'meet', '127.0.0.1', other.port, busPorts.get(other)!);
    }
  }
  for (const [index, replica] of servers.slice(3).entries()) {
    const id = await idOf(servers[index]!);
    await until('a replica follows', () => command(replica, 'cluster', 'replicate', id));
  }
  const roles = new RegExp(`(slave[^]*){${servers.length - 3}}`);
  for (const server of servers) {
    await until('the Cluster is up', async () => {
      const knowsRoles = await says(server, roles, 'cluster', 'nodes');
      return knowsRoles && says(server, /cluster_state:ok/, 'cluster', 'info');
    });
  }
  if (replicas) await Promise.all(servers.slice(0, 3).map(untilReplicated));

  async function slotOf(key: string, asked: RedisServer): Promise<number> {
    return (await command(asked, 'cluster', 'keyslot', key)) as number;
  }

  /** The primary that serves a key, in the view of `asked`. */
  async function ownerOf(key: string, asked = servers[0]!): Promise<RedisServer> {
    const slot = await slotOf(key, asked);
    const ranges = (await command(asked, 'cluster', 'slots')) as [number, number, unknown[]][];
    const [, , [, port]] = ranges.find(([first, last]) => first <= slot && slot <= last)!;
    return servers.find((server) => server.port === port)!;
  }

  /** Moves a key's slot to another primary as redis-cli does, calling `midway` once it has begun. */
  async function migrate(key: string, midway?: (stage: 'opened' | 'copied') => Promise<unknown>) {
    const from = await ownerOf(key);
    const slot = await slotOf(key, from);
    const others: RedisServer[] = [];
    for (const server of servers) {
      if (server !== from && (await says(server, /role:master/))) others.push(server);
    }
    const to = others[0]!;
    await command(to, 'cluster', 'setslot', slot, 'importing', await idOf(from));
    await command(from, 'cluster', 'setslot', slot, 'migrating', await idOf(to));
    await midway?.('opened');
    for (;;) {
      const keys = (await command(from, 'cluster', 'getkeysinslot', slot, 100)) as string[];
      if (keys.length === 0) break;
      await command(from, 'migrate', '127.0.0.1', to.port, '', 0, 20_000, 'keys', ...keys);
    }
    await midway?.('copied');
    for (const server of [to, from, ...others.slice(1)]) {
      await command(server, 'cluster', 'setslot', slot, 'node', await idOf(to));
    }
  }

  return { url: servers[0]!.url, servers, ownerOf, migrate, stop: () => stopAll(servers) };
}
