/**
 * The default store, which keeps everything in this process.
 * @module @lobby-sdk/adapters-memory
 */
export { memoryStore } from './memory-store.js';
