import { z } from 'zod';

interface Step {
  readonly afterMs: number;
}

/** A limit that may be switched off with `Infinity`. */
export const limitSchema = z.number().nonnegative().or(z.literal(Infinity));

/** Checks steps that start at once, follow in order of time and never tighten. */
export function scheduleSchema<S extends Step>(
  step: z.ZodType<S>,
  valueOf: (step: S) => number,
): z.ZodType<S[]> {
  const rises = (steps: S[], holds: (before: S, after: S) => boolean) =>
    steps.every((after, at) => at === 0 || holds(steps[at - 1]!, after));
  return z
    .array(step)
    .max(1000)
    .refine((steps) => steps[0]?.afterMs === 0, 'The first step needs afterMs: 0')
    .refine((steps) => rises(steps, (a, b) => a.afterMs < b.afterMs), 'List steps in order of time')
    .refine(
      (steps) => rises(steps, (a, b) => valueOf(a) <= valueOf(b)),
      'A later step may not be stricter than an earlier one',
    );
}

/** The step in force after a wait. */
export function stepAt<S extends Step>(schedule: readonly S[], waitedMs: number): S {
  let at = schedule.length - 1;
  while (at > 0 && schedule[at]!.afterMs > waitedMs) at--;
  return schedule[at]!;
}

/** The wait at which the limit next rises, or `Infinity`. */
export function nextRiseMs<S extends Step>(
  schedule: readonly S[],
  waitedMs: number,
  limitOf: (step: S) => number,
): number {
  const limit = limitOf(stepAt(schedule, waitedMs));
  return schedule.find((step) => limitOf(step) > limit)?.afterMs ?? Infinity;
}
