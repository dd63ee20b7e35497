import { LobbyError } from '@lobby-sdk/core';

const PASSING = ['ADMIT_TIMEOUT', 'CLOSED', 'OUTCOME_UNKNOWN', 'OVERLOADED', 'STORE_UNAVAILABLE'];

/** Whether an error says only that the lobby could not answer just now. */
export function isPassing(error: unknown): boolean {
  return error instanceof LobbyError && PASSING.includes(error.code);
}
