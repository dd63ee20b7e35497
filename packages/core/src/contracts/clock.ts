/** A source of time and timers. Tests and simulations pass `manualClock()`. */
export interface Clock {
  /** Epoch milliseconds. Never runs backwards. */
  now(): number;
  /**
   * Runs `task` once after `delayMs`, without holding the process open.
   * @returns The function that cancels it.
   */
  schedule(delayMs: number, task: () => void): () => void;
  /**
   * For a clock that is moved by hand: it awaits `settled` before each step, so that work due at
   * one instant is committed before the next.
   * @returns The function that unregisters it.
   */
  waitFor?(settled: () => Promise<void> | undefined): () => void;
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const { timeOrigin } = performance;

/** Real time that ignores steps of the system clock. */
export const systemClock: Clock = {
  now: () => Math.floor(timeOrigin + performance.now()),
  schedule(delayMs, task) {
    let timer: NodeJS.Timeout;
    const wait = (ms: number): void => {
      const next = ms > LONGEST_TIMER_MS ? () => wait(ms - LONGEST_TIMER_MS) : task;
      timer = setTimeout(next, Math.min(ms, LONGEST_TIMER_MS)).unref();
    };
    wait(Math.max(0, delayMs));
    return () => clearTimeout(timer);
  },
};
