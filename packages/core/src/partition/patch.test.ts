import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyPatch, diff } from './patch.js';

const asJson = (value) => JSON.parse(JSON.stringify(value));
const stored = (before, after) => asJson(diff(before, after));

it('turns any value into any other, after a trip through JSON', () => {
  const key = fc.constantFrom('id', 'a', 'b', '__proto__', 'toString');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, 0, 1, 'a'),
      fc.array(tie('value'), { maxLength: 5 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  const property = fc.property(value, value, (before, after) => {
    const patched = applyPatch(asJson(before), stored(before, after));
    expect(isDeepStrictEqual(patched, after)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

it('leaves out the items that two lists share, however they were cut and mixed', () => {
  const items = Array.from({ length: 30 }, (_, id) => ({ id, data: 'shared' }));
  const property = fc.property(fc.shuffledSubarray(items), fc.nat(30), (kept, at) => {
    const after = kept.toSpliced(at, 0, { id: 'new' });
    const patch = stored(items, after);
    expect(applyPatch(items, patch)).toEqual(after);
    expect(JSON.stringify(patch)).not.toContain('shared');
  });
  fc.assert(property, { seed: 1 });
});
