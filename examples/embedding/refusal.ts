import { LobbyError } from 'lobby-sdk';

// Other messages are for operators, and may name hosts, keys or your own exceptions.
const STATUSES = new Map([
  ['INVALID_ARGUMENT', 400],
  ['MODE_REQUIRED', 400],
  ['UNKNOWN_MODE', 400],
  ['UNAUTHENTICATED', 401],
  ['TICKET_REFUSED', 403],
  ['ALREADY_JOINED', 409],
  ['MATCH_IN_PROGRESS', 409],
  ['QUEUE_FULL', 503],
]);

/** What a client may know of a failure. Add the codes that your plugins refuse tickets with. */
export function refusal(error: unknown): { status: number; code: string; message: string } {
  if (error instanceof LobbyError && STATUSES.has(error.code)) {
    return { status: STATUSES.get(error.code)!, code: error.code, message: error.message };
  }
  console.error(error);
  return { status: 503, code: 'UNAVAILABLE', message: 'The server failed. Try again.' };
}
