import { publicError, type PublicError } from 'lobby-sdk';

const STATUSES = new Map([
  ['INVALID_ARGUMENT', 400],
  ['MODE_REQUIRED', 400],
  ['UNKNOWN_MODE', 400],
  ['UNAUTHENTICATED', 401],
  ['ALREADY_JOINED', 409],
  ['MATCH_IN_PROGRESS', 409],
  ['INTERNAL', 500],
  ['OUTCOME_UNKNOWN', 503],
  ['QUEUE_FULL', 503],
  ['UNAVAILABLE', 503],
]);

/** What a player may know of a failure. The rest may name hosts or keys, and goes to your log. */
export function refusal(thrown: unknown, playerId?: string): PublicError & { status: number } {
  const error = publicError(thrown, playerId, console.error);
  return { ...error, status: STATUSES.get(error.code) ?? 403 };
}
