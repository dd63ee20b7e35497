import { inspect, isDeepStrictEqual } from 'node:util';

const show = (value: unknown): string =>
  inspect(value, { depth: 4, maxArrayLength: 5, maxStringLength: 60, breakLength: Infinity });

/**
 * Throws at the first difference. From Node 22 `assert` works out a diff, which for thousands of
 * records takes more memory than a machine has.
 */
export function same(actual: unknown, expected: unknown, where = ''): void {
  if (isDeepStrictEqual(actual, expected)) return;
  if (Array.isArray(actual) && Array.isArray(expected)) {
    const length = Math.max(actual.length, expected.length);
    for (let at = 0; at < length; at++) same(actual[at], expected[at], `${where}[${at}]`);
  }
  throw new Error(`expected ${show(expected)}${where && ` at ${where}`}, and got ${show(actual)}`);
}
