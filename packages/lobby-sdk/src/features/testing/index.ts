/**
 * A manual clock, the guarantees checker, a faulty store, and suites for stores and strategies.
 * @module lobby-sdk/testing
 */
export { manualClock, type ManualClock } from './manual-clock.js';
export type { Fault } from './faults/dice.js';
export { faultyStore, type FaultOptions, type FaultyStore } from './faults/faulty-store.js';
export type { StoreView } from './faults/view.js';
export { checkStore, type CheckStoreOptions } from './store-suite/check-store.js';
export { checkStrategy, type CheckStrategyOptions } from './strategy-suite/check-strategy.js';
export type { FrameRecord } from './guarantees/frames.js';
export { checkGuarantees, type Evidence } from './guarantees/check-guarantees.js';
export {
  recordCalls,
  recordEvents,
  recordOutcomes,
  type CallRecord,
  type EventRecord,
} from './guarantees/history.js';
