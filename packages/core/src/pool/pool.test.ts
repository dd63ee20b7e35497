import { memoryStore } from '@lobby-sdk/adapters-memory';
import { defineJob, openPartition, openPartitions } from '@lobby-sdk/core';
import fc from 'fast-check';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it, vi } from 'vitest';

const notes = { name: 'notes' };
const recordsOf = async (store, name) => (await store.read(name, { kind: 'records' })).records;

it('fires the deadline of a partition that nobody has loaded, then deletes it whole', async () => {
  const [store, clock] = [memoryStore(), manualClock()];
  const fired = vi.fn();
  const timers = {
    name: 'timers',
    deadline: {
      dueAt: (at) => at,
      onDue: (tx, _at, key) => (fired(tx.key), tx.delete(timers, key)),
    },
  };
  const open = () => openPartitions({ store, clock, kind: 'eggs', format: 1, tables: [timers] });
  const first = open();
  await first.run('soft', (tx) => tx.put(timers, '', tx.now + 180_000));
  await first.close();

  const second = open();
  await clock.advance(179_000);
  expect([second.loaded, fired.mock.calls]).toEqual([0, []]);
  await clock.advance(60_000);
  expect(fired).toHaveBeenCalledWith('soft');
  expect(await store.read('eggs/soft', { kind: 'records' })).toEqual({});
  expect(await store.list('')).toEqual({ partitions: [], collections: [] });
});

it('keeps only what is in use loaded, and loses nothing by dropping the rest', async () => {
  const pool = openPartitions({ store: memoryStore(), kind: 'k', format: 1, maxIdle: 20 });
  const onEvent = vi.fn();
  pool.subscribe('watched', { onEvent });
  for (let i = 0; i < 500; i++) await pool.run(`${i}`, (tx) => tx.put(notes, '', i));
  expect(pool.loaded).toBeLessThan(30);
  expect(await pool.run('7', (tx) => tx.get(notes, ''))).toBe(7);
  await pool.run('watched', (tx) => tx.emit('hello'));
  expect(onEvent.mock.calls.map(([event]) => event)).toEqual(['hello']);
  await pool.close();
});

it('applies a delivery once however late it is repeated, in bounded space', async () => {
  const [store, clock] = [memoryStore(), manualClock()];
  const deliveries = [];
  const receive = (delivery) =>
    pool.run(
      'to',
      (tx) => void (tx.once(delivery) && tx.put(notes, '', (tx.get(notes, '') ?? 0) + 1)),
    );
  const send = defineJob({
    name: 'send',
    run: (_payload, { delivery }) => (deliveries.push(delivery), receive(delivery)),
  });
  const pool = openPartitions({ store, clock, kind: 'mail', format: 1, jobs: [send] });
  for (let i = 0; i < 200; i++) {
    await pool.run('from', (tx) => tx.startJob(send, `${i}`, null));
    if (i % 5 === 4) await clock.advance(0);
  }
  await Promise.all(deliveries.map(receive));
  expect(await pool.run('to', (tx) => tx.get(notes, ''))).toBe(200);
  expect(JSON.stringify(await recordsOf(store, 'mail/to')).length).toBeLessThan(500);
  await pool.close();
});

it('undoes only the command that threw, and runs deadlines in order', async () => {
  const writes = fc.array(
    fc.tuple(fc.nat(20), fc.option(fc.integer({ min: 1, max: 500 })), fc.boolean()),
    { maxLength: 80 },
  );
  const property = fc.asyncProperty(writes, async (script) => {
    const clock = manualClock(0);
    const fired = [];
    const timers = {
      name: 'timers',
      deadline: {
        dueAt: (at) => at,
        onDue: (tx, at, key) => (fired.push([at, tx.now]), tx.delete(timers, key)),
      },
    };
    const partition = openPartition({
      name: 'p',
      store: memoryStore(),
      clock,
      format: 1,
      tables: [timers],
    });
    const expected = new Map();
    const run = ([key, at, throws]) => {
      if (!throws) expected.set(key, at);
      return partition.run((tx) => {
        if (at === null) tx.delete(timers, `${key}`);
        else tx.put(timers, `${key}`, at);
        if (throws) throw new Error('no');
      });
    };
    await Promise.allSettled(script.map(run));
    await clock.advance(500);
    const times = [...expected.values()].filter((at) => at !== null).sort((a, b) => a - b);
    expect(fired).toEqual(times.map((at) => [at, at]));
    await partition.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it('names a wrong option', () => {
  expect(() => openPartitions({ store: memoryStore(), format: 1 })).toThrow('options.kind');
  expect(() => openPartitions({ store: memoryStore(), kind: 'k', format: 1, table: [] })).toThrow(
    '"table"',
  );
});

it('refuses an asynchronous command, and a table that was not listed', async () => {
  const partition = openPartition({ name: 'p', store: memoryStore(), format: 1 });
  await expect(partition.run(async (tx) => tx.put(notes, '', 1))).rejects.toThrow('synchronous');
  const unlisted = { name: 'late', deadline: { dueAt: () => 1, onDue() {} } };
  await expect(partition.run((tx) => tx.put(unlisted, '', 1))).rejects.toThrow('"tables"');
  expect(await partition.run((tx) => tx.count(notes))).toBe(0);
});
