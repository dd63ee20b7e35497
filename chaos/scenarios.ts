import { setTimeout as sleep } from 'node:timers/promises';
import { command, says, startCluster, startSentinel, until } from '../test/redis-groups.js';
import { untilReplicated } from '../test/redis-groups.js';
import { startRedis, type RedisServer } from '../test/redis-server.js';
import type { Fleet } from './fleet.js';

/** Twice a process's lease, and past a call's deadline. */
const STALL_MS = 8000;

/** Does harm, and resolves at the moment that Redis and the workers are back. */
type Fault = (fleet: Fleet) => Promise<unknown>;

export interface Scenario {
  readonly url: string;
  readonly faults: Record<string, Fault>;
  stop(): Promise<void>;
}

async function repeatedly(times: number, harm: () => Promise<unknown>): Promise<void> {
  for (let time = 0; time < times; time++) await sleep(300).then(harm);
}

async function standalone(): Promise<Scenario> {
  const redis = await startRedis({ config: ['appendonly yes', 'appendfsync always'] });
  const faults: Record<string, Fault> = {
    async 'kill -9 of each worker'(fleet) {
      for (const [index, worker] of fleet.workers.entries()) {
        await worker.kill();
        await fleet.start(index);
        await sleep(1000);
      }
    },
    async 'SIGSTOP of two workers, past their leases'({ workers }) {
      for (const worker of workers.slice(0, 2)) worker.setStalled(true);
      await sleep(STALL_MS);
      for (const worker of workers.slice(0, 2)) worker.setStalled(false);
    },
    'dropped connections': () =>
      repeatedly(8, async () => {
        for (const type of ['normal', 'pubsub'])
          await command(redis, 'client', 'kill', 'type', type);
      }),
    'flushed script cache': () => repeatedly(5, () => command(redis, 'script', 'flush')),
    async 'kill -9 of Redis, and a restart from AOF'() {
      await redis.kill();
      await sleep(STALL_MS);
      await redis.restart();
    },
  };
  return { url: redis.url, faults, stop: () => redis.stop() };
}

async function sentinel(): Promise<Scenario> {
  const group = await startSentinel(3);
  const replaced = (old: RedisServer): Promise<void> =>
    until('Sentinel names a new primary', async () => (await group.primary()) !== old);
  let fallen: RedisServer;
  const faults: Record<string, Fault> = {
    async 'kill -9 of the primary'() {
      fallen = await group.primary();
      await fallen.kill();
      await replaced(fallen);
    },
    async 'its return as a replica'() {
      await fallen.restart();
      await untilReplicated(await group.primary());
    },
    async 'SENTINEL FAILOVER of a running primary'() {
      const old = await group.primary();
      await until('Sentinel agrees', () =>
        command(group.sentinels[0]!, 'sentinel', 'failover', 'main'),
      );
      await replaced(old);
    },
  };
  return { ...group, faults };
}

async function cluster(): Promise<Scenario> {
  const group = await startCluster({ replicas: true });
  async function lobbyKey(): Promise<string> {
    const keys = await Promise.all(group.servers.map((server) => command(server, 'keys', '*}')));
    return keys.flat()[0] as string;
  }
  const faults: Record<string, Fault> = {
    'migration of the lobby’s slot': async () => group.migrate(await lobbyKey(), () => sleep(1000)),
    async 'kill -9 of the lobby’s primary'() {
      const key = await lobbyKey();
      const old = await group.ownerOf(key);
      const witness = group.servers.find((server) => server !== old)!;
      await old.kill();
      await until('a replica has taken over', async () => {
        const owner = await group.ownerOf(key, witness);
        return owner !== old && says(owner, /cluster_state:ok/, 'cluster', 'info');
      });
    },
  };
  return { ...group, faults };
}

export const scenarios: Record<string, () => Promise<Scenario>> = { standalone, sentinel, cluster };
