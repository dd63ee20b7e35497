import { memoryStore } from '@lobby-sdk/adapters-memory';
import { openPartition } from '@lobby-sdk/core';
import { checkStore, faultyStore, manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, vi } from 'vitest';

const commitOf = (seq) => ({
  parent: seq === 1 ? '' : `c${seq - 1}`,
  head: { seq, id: `c${seq}`, time: seq, format: 1 },
  changes: [{ table: 't', key: `k${seq}`, value: seq }],
  events: [],
});

function only(fault, rate = 1, seed = 1) {
  const [inner, clock] = [memoryStore(), manualClock()];
  return { inner, clock, store: faultyStore(inner, { seed, clock, faults: [fault], rate }) };
}

async function outcome(promise, clock, ms = 0) {
  let result = 'pending';
  promise.then(
    () => (result = 'resolved'),
    () => (result = 'rejected'),
  );
  await clock.advance(ms);
  return result;
}

const logOf = (store) => store.read('p', { kind: 'log', afterSeq: 0 });

describe('faultyStore', () => {
  it('is a conforming store with short reads as its only fault', async () => {
    const store = faultyStore(memoryStore(), { seed: 1, faults: ['shortReads'] });
    await checkStore(() => store.view());
    expect(store.counts.shortReads).toBeGreaterThan(0);
  });

  it.each([
    ['lostRequests', undefined],
    ['lostReplies', 1],
  ])('%s fail or hang', async (fault, seq) => {
    const seen = new Set();
    for (let seed = 0; seed < 10; seed++) {
      const { store, inner, clock } = only(fault, 1, seed);
      seen.add(await outcome(store.commit('p', commitOf(1)), clock, 60_000));
      expect((await logOf(inner)).head?.seq).toBe(seq);
    }
    expect(seen).toEqual(new Set(['pending', 'rejected']));
  });

  it('delivers a commit again later', async () => {
    const { store, inner, clock } = only('lateDuplicates');
    const commit = vi.spyOn(inner, 'commit');
    await store.commit('p', commitOf(1));
    expect(commit).toHaveBeenCalledTimes(1);
    await clock.advance(3000);
    expect(commit).toHaveBeenCalledTimes(2);
  });

  it('trims logs and keeps the records', async () => {
    const { store } = only('trimmedLogs');
    for (let seq = 1; seq <= 5; seq++) await store.commit('p', commitOf(seq));
    expect((await logOf(store)).commits.length).toBeLessThan(3);
    expect((await store.read('p', { kind: 'records' })).records).toHaveLength(5);
  });

  it('drops notifications until it is stopped', async () => {
    const { store } = only('droppedNotifications');
    const heard = [];
    store.watch('p', (commit) => heard.push(commit.head.seq));
    await store.commit('p', commitOf(1));
    store.stop();
    await store.commit('p', commitOf(2));
    expect(heard).toEqual([2]);
  });

  it('rewinds to a state that the partition really had', async () => {
    const { store, inner } = only('rewinds', 0.5);
    let seq = 0;
    for (let step = 0; step < 300; step++) {
      const rewinds = store.counts.rewinds;
      expect(await store.commit('p', commitOf(seq + 1))).toMatchObject({ committed: true });
      const { head, records = [] } = await inner.read('p', { kind: 'records' });
      expect((head?.seq ?? 0) <= seq).toBe(store.counts.rewinds !== rewinds);
      seq = head?.seq ?? 0;
      expect(records.map(({ value }) => value)).toEqual(
        Array.from({ length: seq }, (_, n) => n + 1),
      );
    }
    expect(store.counts.rewinds).toBeGreaterThan(10);
  });

  it('pauses one view with its timers, and not the others', async () => {
    const { store, clock } = only('pauses', 0);
    const [paused, dead] = [store.view(), store.view()];
    const timer = vi.fn();
    paused.clock.schedule(10, timer);
    paused.pause(1000);
    dead.crash();
    const reading = logOf(paused);
    expect(await outcome(logOf(store), clock)).toBe('resolved');
    expect(await outcome(reading, clock, 999)).toBe('pending');
    expect(timer).not.toHaveBeenCalled();
    expect(await outcome(reading, clock, 1)).toBe('resolved');
    expect(timer).toHaveBeenCalledOnce();
    expect(await outcome(logOf(dead), clock, 1e6)).toBe('pending');
  });

  it('gives each view its own time', () => {
    const { store } = only('skewedClocks');
    expect(new Set([store, store.view(), store.view()].map((v) => v.clock.now())).size).toBe(3);
  });

  it('repeats exactly for a seed, and loses no acknowledged write under the defaults', async () => {
    const marks = { name: 'marks' };
    async function run(seed) {
      const [inner, clock] = [memoryStore(), manualClock()];
      const store = faultyStore(inner, { seed, clock });
      const partitions = [store.view(), store.view()].map((view) =>
        openPartition({
          name: 'p',
          format: 1,
          store: view,
          clock: view.clock,
          storeTiming: { clock: view.clock },
          onError() {},
        }),
      );
      const acknowledged = [];
      for (let step = 0; step < 100; step++) {
        partitions[step % 2]
          .run((tx) => tx.put(marks, `${step}`, step))
          .then(
            () => acknowledged.push([`${step}`, clock.now()]),
            () => {},
          );
        await clock.advance(500);
      }
      store.stop();
      await clock.advance(40_000);
      const { records } = await inner.read('p', { kind: 'records' });
      const keys = records.map(({ key }) => key);
      expect(keys).toEqual(expect.arrayContaining(acknowledged.map(([key]) => key)));
      expect(acknowledged.length).toBeGreaterThan(50);
      return { acknowledged, counts: store.counts };
    }
    const first = await run(7);
    expect(await run(7)).toEqual(first);
    expect(await run(8)).not.toEqual(first);
  });

  it('names a wrong option', () => {
    expect(() => faultyStore(memoryStore(), { seed: 1, faults: ['x'] })).toThrow(/faults\[0\]/);
  });
});
