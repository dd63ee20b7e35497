import type { ConnectionOptions } from 'node:tls';
import { contractSchema, parseOptions } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { endpointOfClient, type RedisClient } from './clients.js';
import type { Endpoint } from './endpoint.js';
import { endpointOfUrl } from './url.js';

/** Where Redis is, as either `url` or `client`, and how the store uses it. */
export interface RedisStoreOptions {
  /**
   * `redis://user:password@host:port/db`, or `rediss://` for TLS. A Cluster is recognised by
   * itself; list several of its nodes with commas. For Sentinel:
   * `redis+sentinel://user:password@host:port,host:port/name`. `undefined` is accepted by the type,
   * so that an environment variable can be passed as it is, and is refused at once.
   */
  url?: string | undefined;
  /**
   * An ioredis or node-redis client whose address, credentials, TLS settings and key prefix the
   * store takes for connections of its own. The client is never used, closed or changed.
   */
  client?: RedisClient;
  /**
   * TLS settings for `url`, such as a private `ca`. Giving them turns TLS on.
   * @defaultValue Node's, for a `rediss://` URL
   */
  tls?: ConnectionOptions;
  /**
   * Starts every key and channel, after a client's own `keyPrefix`.
   * @defaultValue `'lobby:'`
   */
  prefix?: string;
  /**
   * How many replicas must have a commit before it is acknowledged.
   * @defaultValue 1 while the primary has a replica, otherwise 0
   */
  minReplicas?: number;
  /**
   * How long a commit stays in its partition's log, for other processes to catch up from. The log
   * is gone at most twice this long after the last commit.
   * @defaultValue 30000
   */
  logTtlMs?: number;
  /**
   * Roughly the most that one partition's log holds. The latest half of that is always kept.
   * @defaultValue 67108864 (64 MiB)
   */
  maxLogBytes?: number;
}

export interface Settings {
  readonly endpoint: Endpoint;
  readonly prefix: string;
  readonly db: number;
  readonly minReplicas?: number;
  readonly logTtlMs: number;
  readonly maxLogBytes: number;
}

const prefixSchema = z
  .string()
  .max(256)
  .refine((text) => !/^[^{]*\{}/.test(text), 'An empty {} would part keys that belong together');

const schema = z
  .strictObject({
    url: z.string().optional(),
    client: contractSchema<RedisClient>('client of ioredis or node-redis', 'duplicate').optional(),
    tls: z.looseObject({}).optional(),
    prefix: prefixSchema.default('lobby:'),
    minReplicas: z.int().min(0).optional(),
    logTtlMs: z
      .int()
      .min(1)
      .max(2 ** 40)
      .default(30_000),
    maxLogBytes: z
      .int()
      .min(1)
      .max(2 ** 40)
      .default(64 * 2 ** 20),
  })
  .refine(({ url, client }) => url !== undefined || client, {
    path: ['url'],
    error: 'It is undefined. Pass a URL such as redis://localhost:6379, or else a client',
  })
  .refine(({ url, tls, client }) => !client || (url === undefined && !tls), {
    path: ['client'],
    error: 'A client brings its own address and TLS settings, so leave out url and tls',
  });

export function settingsOf(options: RedisStoreOptions): Settings {
  const { url, client, tls, prefix, ...rest } = parseOptions(schema, options, 'redisStore');
  const endpoint = client ? endpointOfClient(client) : endpointOfUrl(url!, tls);
  const { keyPrefix = '', db = 0 } = endpoint.options;
  return { ...rest, endpoint, db, prefix: `${keyPrefix}${prefix}` };
}
