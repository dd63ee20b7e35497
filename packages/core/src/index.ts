export * from './contracts/clock.js';
export * from './contracts/error.js';
export * from './contracts/model.js';
export type * from './contracts/rating.js';
export type * from './contracts/store.js';
export type * from './contracts/strategy.js';
export * from './input/json.js';
export * from './input/parse.js';
export * from './input/schemas.js';
