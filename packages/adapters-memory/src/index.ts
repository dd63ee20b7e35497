/**
 * The default store, which keeps everything in this process.
 * @module
 */
export { memoryStore } from './memory-store.js';
