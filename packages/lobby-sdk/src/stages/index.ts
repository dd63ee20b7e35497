/**
 * From a full room to a rematch: stages before a match, the handoff to a game server, and what
 * follows the result.
 * @module lobby-sdk/stages
 */
export type { PickOrder } from './choices/draft-order.js';
export * from './choices/draft.js';
export * from './choices/ready-check.js';
export type { StageOptions } from './choices/rules.js';
export * from './choices/veto.js';
export * from './choices/vote.js';
