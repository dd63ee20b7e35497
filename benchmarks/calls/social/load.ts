import { closedLoop } from '../../load.js';
import type { Scene } from '../scene.js';

export type Calls = Awaited<ReturnType<Scene['open']>>;

/** Calls `call` with each number below `total`. */
export function times(
  total: number,
  call: (n: number) => Promise<unknown>,
  callers = 500,
): Promise<void> {
  let next = 0;
  return closedLoop(Math.min(callers, total), total, () => call(next++));
}

/** Starts a watch, and ends it once it has reported. */
export function firstNews(watch: (listener: () => void) => () => void): Promise<void> {
  return new Promise((resolve) => {
    const stop = watch(() => resolve(stop()));
  });
}
