import { jsonSchema } from '@lobby-sdk/core/internal';
import fc from 'fast-check';
import { expect, it } from 'vitest';

it('copies as a round trip through JSON would, up to exactly its limit', () => {
  const awkward = [
    -0,
    -0.0000012345678901234567,
    '\u0001\ud800',
    { gone: undefined },
    JSON.parse('{"a":1,"__proto__":{"b":2},"c":3}'),
  ];
  const property = fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
    const text = JSON.stringify(value);
    const copy = jsonSchema(text.length).parse(value);
    expect(copy).toStrictEqual(JSON.parse(text));
    expect(JSON.stringify(copy)).toBe(text);
    expect(jsonSchema(text.length - 1).safeParse(value).success).toBe(false);
  });
  fc.assert(property, { seed: 6, numRuns: 500, examples: awkward.map((value) => [value]) });
});

it('refuses what JSON would change', () => {
  const loop = {};
  loop.self = loop;
  for (const value of [
    undefined,
    [undefined],
    NaN,
    1n,
    { at: new Date() },
    new Map(),
    { toJSON() {} },
    loop,
  ])
    expect(jsonSchema(1000).safeParse(value).error.message).toMatch(/plain JSON|circular/);
});
