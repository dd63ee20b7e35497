import { RateLimit } from '@lobby-sdk/core/internal';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';

const RATE = { burst: 20, perSecond: 10 };
const passed = (count, take) => Array.from({ length: count }, take).filter((ms) => ms === 0).length;

it('allows a burst, says how long to wait, and refills evenly', async () => {
  const clock = manualClock();
  const limit = new RateLimit(RATE, clock);
  expect(passed(30, () => limit.take('ada'))).toBe(20);
  expect([limit.take('ada'), limit.take('bo')]).toEqual([100, 0]);
  await clock.advance(500);
  expect(passed(30, () => limit.take('ada'))).toBe(5);
});

it('still holds when its ledger fails', async () => {
  const limit = new RateLimit(RATE, manualClock());
  const ledger = () => Promise.reject(new Error('down'));
  expect(passed(30, () => limit.take('ada', ledger))).toBe(20);
  await limit.save('ada', ledger);
});

it('keeps no timer, and so no key, once every bucket is full', async () => {
  const clock = manualClock();
  let timers = 0;
  const schedule = (ms, task) => (timers++, clock.schedule(ms, () => (timers--, task())));
  const limit = new RateLimit(RATE, { now: () => clock.now(), schedule });
  for (let i = 0; i < 1000; i++) limit.take(`player-${i}`);
  limit.load('heavy', 9000);
  await clock.advance(8000);
  expect(timers).toBe(1);
  await clock.advance(4000);
  expect(timers).toBe(0);
});
