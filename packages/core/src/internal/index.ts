/**
 * Plumbing that the lobby-sdk packages share. It is not public, and may change in any release.
 * @module @lobby-sdk/core/internal
 */
export { ERROR_KINDS, isOutageCode, kindOf } from '../contracts/error-codes.js';
export { isTransient, messageOf, quote, wordingOf } from '../contracts/error.js';
export * from '../contracts/lists.js';
export * from '../input/json.js';
export * from '../input/parse.js';
export * from '../input/schemas.js';
export * from '../input/thenable.js';
export type { EventPacking, Packing, Packings } from '../partition/packing.js';
export * from '../rate-limits/debt.js';
export * from '../rate-limits/rate-limit.js';
export { jobNamed } from '../work/job.js';
export { LEASE_TABLE } from '../work/leases.js';
export * from './seeded-random.js';
export * from './sorted-map.js';
