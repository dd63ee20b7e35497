import { randomUUID } from 'node:crypto';
import { redisStore } from '@lobby-sdk/adapters-redis';
import type { LobbyError, Store } from '@lobby-sdk/core';
import { memoryStore } from 'lobby-sdk';
import { faultyStore, manualClock, type FaultOptions } from 'lobby-sdk/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { startRedis, type RedisServer } from './redis-server.js';
import { socialContentsOf } from './store-contents.js';

/** Ids that break naive keys, records and encodings. */
export const ODD_IDS = ['', '__proto__', 'a:b{c}/d', '\ud800', '\udc00'];

export const codeOf = (call: Promise<unknown>): Promise<string> =>
  call.then(
    () => 'ok',
    (error: LobbyError) => error.code ?? String(error),
  );

/** Waits for a push from another process. */
export const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

function worldOn(connect: () => Store) {
  const clock = manualClock();
  const namespace = randomUUID();
  const errors: LobbyError[] = [];
  const stores: Store[] = [];
  const opened: { close(): Promise<void> }[] = [];
  onTestFinished(async () => {
    for (const part of opened.reverse()) await part.close();
    for (const store of stores) await store.close();
    expect(errors).toEqual([]);
  });
  return {
    clock,
    errors,
    /** The options of one more process, with a connection of its own. */
    process() {
      const store = connect();
      stores.push(store);
      return { store, clock, namespace, onError: (error: LobbyError) => void errors.push(error) };
    },
    /** Closes something when the test ends. */
    own<Part extends { close(): Promise<void> }>(part: Part): Part {
      opened.push(part);
      return part;
    },
  };
}

/** Runs a suite in memory and on a real Redis. Each test calls `open` for a fresh, shared store. */
export function onBothStores(suite: (open: () => ReturnType<typeof worldOn>) => void): void {
  describe('in memory', () =>
    suite(() => {
      const store = memoryStore();
      return worldOn(() => store);
    }));
  describe('on Redis', () => {
    let redis: RedisServer;
    beforeAll(async () => void (redis = await startRedis()));
    afterAll(() => redis.stop());
    suite(() => worldOn(() => redisStore({ url: redis.url })));
  });
}

/** A faulty store in virtual time, whose processes can be killed between any two commits. */
export function troubledWorld(options: Partial<FaultOptions> = { faults: [] }) {
  const clock = manualClock();
  const inner = memoryStore();
  const faulty = faultyStore(inner, { seed: 1, clock, ...options });
  return {
    clock,
    faulty,
    /** Options for a part that sees the store without faults, and does no background work. */
    observer: { store: inner, clock, background: false },
    process() {
      const view = faulty.view();
      let commitsLeft = Infinity;
      const store: Store = {
        ...view,
        commit(name, commit) {
          if (commitsLeft-- === 0) view.crash();
          return view.commit(name, commit);
        },
        write(name, write) {
          if (commitsLeft-- === 0) view.crash();
          return view.write(name, write);
        },
      };
      return {
        options: { store, clock: view.clock, storeTiming: { clock: view.clock }, onError() {} },
        view,
        crashAfter: (commits: number) => void (commitsLeft = commits),
        hasCrashed: () => commitsLeft < 0,
      };
    },
    /** Every partition and collection of the social parts, with its records, as text. */
    leftovers: async () =>
      Object.entries(await socialContentsOf(inner)).map(([name, records]) => `${name} ${records}`),
  };
}

/** Runs a scenario with its crash after 0, 1, 2… commits, until it no longer gets to crash. */
export async function atEveryStep(scenario: (commits: number) => Promise<boolean>): Promise<void> {
  let commits = 0;
  while (await scenario(commits)) commits++;
  expect(commits).toBeGreaterThan(2);
}
