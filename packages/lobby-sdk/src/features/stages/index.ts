/**
 * From a full room to a rematch: stages before a match, the handoff to a game server, and what
 * follows the result.
 * @module lobby-sdk/stages
 */
export type * from './choices/draft-api.js';
export type { PickOrder } from './choices/draft-order.js';
export * from './choices/draft.js';
export * from './choices/ready-check.js';
export type { StageOptions } from './choices/rules.js';
export * from './choices/veto.js';
export * from './choices/vote.js';
export type * from './post-match/rematch-api.js';
export { rematch } from './post-match/rematch.js';
export type * from './post-match/summaries-api.js';
export { summaries } from './post-match/summaries.js';
export type * from './servers/api.js';
export { serverPool } from './servers/server-pool.js';
