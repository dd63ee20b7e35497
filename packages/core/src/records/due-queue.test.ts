import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DueQueue } from './due-queue.js';

it('always gives the earliest item, whatever is set, moved and removed', () => {
  // Times mostly rise, as deadlines do, so that the line grows long enough to be closed up.
  const step = fc.record({
    at: fc.nat(199),
    change: fc.oneof(
      fc.nat(3),
      fc.nat(3),
      fc.integer({ min: -50, max: 0 }),
      fc.constantFrom('remove', 'pop'),
    ),
  });
  const property = fc.property(fc.array(step, { minLength: 600, maxLength: 900 }), (steps) => {
    const queue = new DueQueue();
    const items = Array.from({ length: 200 }, () => ({ position: -1 }));
    const times = new Map();
    let latest = 0;
    for (const { at, change } of steps) {
      const item = (change === 'pop' && queue.first) || items[at];
      if (typeof change === 'string') {
        queue.remove(item);
        times.delete(item);
      } else {
        times.set(item, latest + change);
        queue.set(item, latest + change);
        latest += Math.max(0, change);
      }
      const earliest = Math.min(...times.values());
      expect([queue.firstTime, times.get(queue.first) ?? Infinity]).toEqual([earliest, earliest]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
