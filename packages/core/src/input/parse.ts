import type { z } from 'zod';
import { LobbyError } from '../contracts/error.js';

/**
 * Checks a caller's input against a zod schema and returns the parsed copy.
 * @param subject - What the caller knows the value as, such as `player`. Messages start with it.
 * @throws A {@link LobbyError} with `code` that names the first wrong field.
 */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject: string,
  code = 'INVALID_ARGUMENT',
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const { path, message } = deepestIssue(parsed.error.issues[0]!);
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  const field = `${subject}${steps.join('')}`.slice(0, 200);
  throw invalidInput(field, message.slice(0, 400), code);
}

/** The error for a wrong field that no schema can catch, worded as {@link parseInput} would. */
export function invalidInput(field: string, reason: string, code = 'INVALID_ARGUMENT'): LobbyError {
  return new LobbyError(code, `${field} is not valid. ${reason}.`, { details: { field } });
}

/** {@link invalidInput} for a factory's options. */
export function invalidOption(field: string, reason: string): LobbyError {
  return invalidInput(field, reason, 'INVALID_OPTION');
}

/** {@link parseInput} for a factory's options, which fail with `INVALID_OPTION`. */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject: string,
): z.output<Schema> {
  return parseInput(schema, value, subject, 'INVALID_OPTION');
}

type Problem = Pick<z.core.$ZodIssue, 'path' | 'message'>;

// A union only says "Invalid input"; the branch that got furthest knows what was meant.
function deepestIssue(issue: z.core.$ZodIssue): Problem {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return issue;
  const deepest = issue.errors
    .map(([first]) => deepestIssue(first!))
    .reduce((best, next) => (next.path.length > best.path.length ? next : best));
  return { path: [...issue.path, ...deepest.path], message: deepest.message };
}
