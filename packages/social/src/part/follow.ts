import { LobbyError, systemClock, type PartitionPool } from '@lobby-sdk/core';
import { functionSchema, messageOf, parseInput } from '@lobby-sdk/core/internal';
import { RETRY_MS } from './durations.js';
import type { PartSettings } from './wiring.js';

const listenerSchema = functionSchema();

/** Says when something that is known by a key may have changed. */
export interface Source {
  subscribe(key: string, wake: () => void): () => void;
}

/** Called by a read before it looks at something, so that it runs again when that changes. */
export type Depend = (source: Source, key: string) => void;

/** A pool as a source, which wakes when a partition's records change or it is reloaded. */
export function changesOf(pool: PartitionPool): Source {
  return {
    subscribe: (key, wake) =>
      pool.subscribe(key, {
        onChange: () => wake(),
        onLoad: (reason) => void (reason && wake()),
      }),
  };
}

/** A source that its owner wakes by hand. */
export class Signals implements Source {
  private readonly waiting = new Map<string, Set<() => void>>();

  subscribe(key: string, wake: () => void): () => void {
    const wakes = this.waiting.get(key) ?? new Set();
    this.waiting.set(key, wakes.add(wake));
    return () => {
      if (wakes.delete(wake) && wakes.size === 0) this.waiting.delete(key);
    };
  }

  wake(keys: Iterable<string> = this.waiting.keys()): void {
    for (const key of keys) this.waiting.get(key)?.forEach((wake) => wake());
  }
}

/** Runs reads again when what they depend on changes, and tells listeners of new results. */
export class Followers {
  private readonly stops = new Set<() => void>();
  private closed = false;

  constructor(private readonly settings: PartSettings) {}

  /** Calls `listener` with the first result and with each that differs from the one before. */
  follow<Value>(
    read: (depend: Depend) => Promise<Value>,
    listener: (value: Value) => unknown,
  ): () => void {
    this.check(listener);
    const held = new Map<Source, Map<string, () => void>>();
    let last: string | undefined;
    let isStale = false;
    let isReading = false;
    let isStopped = false;

    const keepOnly = (needed: Map<Source, Set<string>>): void => {
      for (const [source, keys] of held) {
        for (const [key, release] of keys) {
          if (!needed.get(source)?.has(key) && keys.delete(key)) release();
        }
      }
    };
    const readOnce = async (): Promise<void> => {
      const needed = new Map<Source, Set<string>>();
      const value = await read((source, key) => {
        if (isStopped) return;
        needed.set(source, (needed.get(source) ?? new Set<string>()).add(key));
        const keys = held.get(source) ?? new Map<string, () => void>();
        if (!keys.has(key)) held.set(source, keys.set(key, source.subscribe(key, wake)));
      });
      keepOnly(needed);
      const text = JSON.stringify([value]);
      if (text !== last && !isStopped) this.tell(listener, value);
      last = text;
    };
    const catchUp = async (): Promise<void> => {
      while (isStale && !isStopped) {
        isStale = false;
        await readOnce().catch((error: unknown) => isStopped || this.retry(error, wake));
      }
      isReading = false;
    };
    const wake = (): void => {
      isStale = true;
      if (isReading) return;
      isReading = true;
      queueMicrotask(() => void catchUp());
    };
    const stop = (): void => {
      isStopped = true;
      this.stops.delete(stop);
      keepOnly(new Map());
    };
    this.stops.add(stop);
    wake();
    return stop;
  }

  /** Refuses a listener that is no function, or that comes after `close`. */
  check(listener: unknown): void {
    parseInput(listenerSchema, listener, 'listener');
    if (this.closed) throw new LobbyError('CLOSED', 'this part was closed. Create a new one.');
  }

  /** Calls a user's listener, whose failure harms nothing else. */
  tell<Value>(listener: (value: Value) => unknown, value: Value): void {
    new Promise((resolve) => resolve(listener(value))).catch((cause: unknown) => {
      const message = `a listener threw: ${messageOf(cause)}`;
      this.settings.onError(new LobbyError('LISTENER_FAILED', message, { cause }));
    });
  }

  /** Tries background work again in a moment. The pools report an unreachable store themselves. */
  retry(cause: unknown, task: () => void): void {
    if (this.closed) return;
    const { storeTiming, onError } = this.settings;
    const error =
      cause instanceof LobbyError
        ? cause
        : new LobbyError('JOB_FAILED', `a watch failed: ${messageOf(cause)}`, { cause });
    if (error.code !== 'STORE_UNAVAILABLE') onError(error);
    if (error.code === 'CLOSED') return;
    (storeTiming?.clock ?? systemClock).schedule(RETRY_MS, () => void (this.closed || task()));
  }

  close(): void {
    this.closed = true;
    for (const stop of this.stops) stop();
  }
}
