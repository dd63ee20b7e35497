import { z } from 'zod';

/** An option keyed by any string, as a `Map`: a zod record would drop the key `__proto__`. */
export function byName<Value extends z.ZodType>(
  value: Value,
): z.ZodType<Map<string, z.output<Value>>> {
  return z
    .custom<object>(
      (given) => typeof given === 'object' && given !== null && !Array.isArray(given),
      'Expected an object',
    )
    .prefault({})
    .transform((given) => new Map(Object.entries(given)))
    .pipe(z.map(z.string(), value) as never);
}
