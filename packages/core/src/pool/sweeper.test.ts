import { memoryStore, openPartitions } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';

it('deletes an emptied partition that has lived through an outage', async () => {
  const [inner, clock, marks] = [memoryStore(), manualClock(), { name: 'marks' }];
  let isDown = false;
  const store = {
    ...inner,
    commit: (...call) => (isDown ? Promise.reject(new Error('down')) : inner.commit(...call)),
  };
  const timers = { now: clock.now, schedule: clock.schedule };
  const timing = { clock: timers, storeTiming: { clock: timers } };
  const pool = openPartitions({ kind: 'k', format: 1, store, ...timing, onError() {} });
  const read = () => inner.read('k/p', { kind: 'records' });

  isDown = true;
  const written = pool.run('p', (tx) => tx.put(marks, '', 1));
  await clock.advance(2000);
  isDown = false;
  await clock.advance(1000);
  await written;
  await pool.run('p', (tx) => tx.delete(marks, ''));
  expect((await read()).records.map(({ table }) => table)).toContain('$outages');
  await clock.advance(30_000);
  expect((await read()).head).toBeUndefined();
  await pool.close();
});

it('leaves no head behind when the reply to an erase is lost', async () => {
  const [inner, clock, marks] = [memoryStore(), manualClock(), { name: 'marks' }];
  let wasLost = false;
  const store = {
    ...inner,
    async commit(name, commit) {
      const result = await inner.commit(name, commit);
      if (commit.drop && result.committed && !wasLost) {
        wasLost = true;
        throw new Error('lost');
      }
      return result;
    },
  };
  const timers = { now: clock.now, schedule: clock.schedule };
  const timing = { clock: timers, storeTiming: { clock: timers } };
  const pool = openPartitions({ kind: 'k', format: 1, store, ...timing, onError() {} });
  await pool.run('p', (tx) => tx.put(marks, '', 1));
  const erase = () => pool.run('p', (tx) => tx.erase());
  const erased = erase().catch(erase);
  await clock.advance(30_000);
  await erased;
  expect((await inner.read('k/p', { kind: 'records' })).head).toBeUndefined();
  await pool.close();
});

it('leaves a partition alone until its next deadline', async () => {
  const [inner, clock, due] = [memoryStore(), manualClock(), []];
  const deadline = {
    dueAt: (at) => at,
    onDue: (tx, _at, key) => (due.push(key), tx.delete(timers, key)),
  };
  const timers = { name: 'timers', deadline };
  let commits = 0;
  const store = { ...inner, commit: (...call) => (commits++, inner.commit(...call)) };
  const pool = openPartitions({ kind: 'k', format: 1, store, clock, tables: [timers] });
  await pool.run('p', (tx) => {
    tx.put(timers, 'soon', tx.now + 60_000);
    tx.put(timers, 'late', tx.now + 3_600_000);
  });
  await clock.advance(3_599_000);
  expect([due, commits]).toEqual([['soon'], 2]);
  await clock.advance(1000);
  expect(due).toEqual(['soon', 'late']);
  await pool.close();
});
