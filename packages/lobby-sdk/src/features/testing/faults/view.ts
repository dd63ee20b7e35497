import type { Clock, Store } from '../../../index.js';
import type { Dice } from './dice.js';
import { MAX_SKEW_MS, type FaultyServer } from './server.js';

const MAX_DELAY_MS = 200;
const MAX_DUPLICATE_MS = 3000;
const MAX_PAUSE_MS = 30_000;

/** One process's way to a faulty store. */
export interface StoreView extends Store {
  /**
   * This process's clock, which is skewed and pauses with it. Give it to the lobby as both `clock`
   * and `storeTiming.clock`: the manual clock itself would wait for replies that wait for it.
   */
  readonly clock: Clock;
  /** Holds this view's requests, replies, notifications and timers for a time. */
  pause(ms: number): void;
  /** Holds them for ever, as `kill -9` does. A request already on its way still arrives. */
  crash(): void;
}

/** Adds the faults that happen between one process and the store. */
export function openView(server: FaultyServer, dice: Dice, clock: Clock): StoreView {
  const isSkewed = dice.faults.includes('skewedClocks');
  const skewMs = isSkewed ? dice.upTo(2 * MAX_SKEW_MS) - MAX_SKEW_MS : 0;
  let pausedUntil = -Infinity;

  function pause(ms: number): void {
    pausedUntil = Math.max(pausedUntil, clock.now() + ms);
  }

  function whenAwake(task: () => void): void {
    const restMs = pausedUntil - clock.now();
    if (restMs <= 0) task();
    else if (restMs < Infinity) clock.schedule(restMs, () => whenAwake(task));
  }

  function travel(arrive: () => void): void {
    if (dice.strikes('delays')) clock.schedule(dice.duration(MAX_DELAY_MS), arrive);
    else arrive();
  }

  function perhapsAgain(task: () => void): void {
    if (dice.strikes('lateDuplicates')) clock.schedule(dice.duration(MAX_DUPLICATE_MS), task);
  }

  function call<Reply>(perform: () => Promise<Reply>, mayRepeat: boolean): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const answer = (reply: () => void): void => travel(() => whenAwake(reply));
      // Half of the losses are noticed, as a broken connection is; the others are silence.
      const lose = (what: string): void => {
        if (dice.upTo(1) === 0) answer(() => reject(new Error(`faultyStore lost the ${what}`)));
      };
      const arrive = (): void => {
        perform().then(
          (reply) => (dice.strikes('lostReplies') ? lose('reply') : answer(() => resolve(reply))),
          (error: unknown) => answer(() => reject(error)),
        );
      };
      if (dice.strikes('pauses')) pause(1 + dice.upTo(MAX_PAUSE_MS - 1));
      whenAwake(() => {
        if (mayRepeat) perhapsAgain(() => void perform().catch(() => {}));
        if (dice.strikes('lostRequests')) lose('request');
        else travel(arrive);
      });
    });
  }

  return {
    address: 'faultyStore',
    read: (name, request) => call(() => server.read(name, request), false),
    commit: (name, commit) => call(() => server.commit(name, commit), true),
    select: (name, queries) => call(() => server.select(name, queries), false),
    write: (name, write) => call(() => server.write(name, write), true),
    list: (prefix, cursor) => call(() => server.list(prefix, cursor), false),
    watch(name, listener) {
      let isWatching = true;
      const stop = server.watch(name, (commit, changes) => {
        const tell = (): void => whenAwake(() => isWatching && listener(commit, changes));
        perhapsAgain(tell);
        if (!dice.strikes('droppedNotifications')) travel(tell);
      });
      return () => {
        isWatching = false;
        stop();
      };
    },
    async close() {},
    clock: {
      now: () => clock.now() + skewMs,
      schedule(delayMs, task) {
        let isWanted = true;
        const cancel = clock.schedule(delayMs, () => whenAwake(() => isWanted && task()));
        return () => {
          isWanted = false;
          cancel();
        };
      },
    },
    pause,
    crash: () => pause(Infinity),
  };
}
