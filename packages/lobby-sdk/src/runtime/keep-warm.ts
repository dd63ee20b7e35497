import type { Transaction } from '@lobby-sdk/core';
import { LobbyTransaction } from '../model/transaction.js';
import type { LobbyRuntime } from './runtime.js';
import { Pass } from './search/pass.js';

const specimens = new WeakMap<LobbyRuntime, readonly unknown[]>();

/**
 * Holds one unused instance of each class whose objects live only during a command or a pass. Otherwise a
 * full garbage collection would drop their hidden classes and all the code compiled for them, and the
 * next pass would take twice as long.
 */
export function keepWarm(runtime: LobbyRuntime): void {
  const { lobby, partition } = runtime;
  specimens.set(runtime, [
    new LobbyTransaction(lobby, partition.records as Transaction),
    new Pass(runtime, Infinity, () => true),
  ]);
}
