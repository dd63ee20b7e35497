/**
 * The store that lets any number of processes share lobbies through Redis.
 * @module @lobby-sdk/adapters-redis
 */
export { redisStore } from './redis-store.js';
export type { RedisClient } from './settings/clients.js';
export type { RedisStoreOptions } from './settings/options.js';
