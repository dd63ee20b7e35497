import { z } from 'zod';
import type { Clock } from '../contracts/clock.js';
import type { Store } from '../contracts/store.js';

/** The most characters in an id or a name. */
export const MAX_ID_LENGTH = 256;

/** Any string that is short enough to be an id or a name. */
export const idSchema: z.ZodString = z.string().max(MAX_ID_LENGTH);

/** A schema for a function that the caller supplies. */
export function functionSchema<F>(): z.ZodType<F> {
  return z.custom<F>((value) => typeof value === 'function', 'Expected a function');
}

/** A schema for an object that implements a contract. It passes through uncopied. */
export function contractSchema<T>(name: string, ...methods: (keyof T & string)[]): z.ZodType<T> {
  return z.custom<T>(
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      methods.every((method) => typeof (value as T)[method] === 'function'),
    `Expected a ${name}, an object with the methods ${methods.join(', ')}`,
  );
}

/** Accepts anything that implements {@link Store}. */
export const storeSchema = contractSchema<Store>('store', 'read', 'commit', 'watch', 'close').pipe(
  z.custom<Store>(
    (store) => ['select', 'write', 'list'].every((name) => name in (store as Store)),
    'It keeps no collections. Add the methods select, write and list, as docs/stores.md shows',
  ),
);

/** Accepts anything that implements {@link Clock}. */
export const clockSchema = contractSchema<Clock>('clock', 'now', 'schedule');

/** Checks a {@link StoreTiming} option. */
export const storeTimingSchema = z.strictObject({
  timeoutMs: z.number().positive().optional(),
  pollMs: z.number().positive().optional(),
  clock: clockSchema.optional(),
});
