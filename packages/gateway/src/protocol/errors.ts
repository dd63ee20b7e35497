import { LobbyError, messageOf, quote } from '@lobby-sdk/core';
import type { WireError } from './frames.js';

// Their messages are for operators, and may name hosts, keys or the game's own exceptions.
const PASSING = /^(STORE_.*|OVERLOADED|CLOSED|ADMIT_TIMEOUT)$/;
const FAULTS = /^(.*_FAILED|.*_MISMATCH|FORMAT_.*|UNSAFE_.*|INVALID_(OPTION|RULE|CONNECTION))$/;
// All of a player but these two comes from `authenticate`, so a client cannot mend it.
const SERVER_FIELD = /^player($|\.(?!pings|roles))/;

const isFault = ({ code, details }: LobbyError): boolean =>
  FAULTS.test(code) || (code === 'INVALID_ARGUMENT' && SERVER_FIELD.test(String(details?.field)));

/** What the other end may know of a failure. Anything that is the server's own fault is reported. */
export function toWireError(
  thrown: unknown,
  report: (cause: unknown) => void,
  viewerId?: string,
): WireError {
  if (!(thrown instanceof LobbyError) || isFault(thrown)) {
    report(thrown);
    return { code: 'INTERNAL', message: 'the server failed. Its operator has the details.' };
  }
  const { code, message, details } = thrown;
  if (PASSING.test(code)) {
    return { code: 'UNAVAILABLE', message: 'the server cannot do this just now. Try again.' };
  }
  if (code === 'OUTCOME_UNKNOWN') {
    return { code, message: 'the request may or may not have been applied. Repeat it.' };
  }
  // A party must learn who holds it up and until when, but not what a moderator wrote.
  if (details?.penaltyId !== undefined && details.playerId !== viewerId) {
    const { playerId, until } = details;
    const told = `${quote(String(playerId))} is under a penalty. Wait for it to end, or go without them.`;
    return { code, message: told, details: { playerId, until } };
  }
  return { code, message: message.slice(code.length + 2), details };
}

/** Wraps `onError` so that it always gets a `LobbyError`, and cannot harm its caller. */
export function reporterFor(onError: (error: LobbyError) => void): (cause: unknown) => void {
  return (cause) => {
    const error =
      cause instanceof LobbyError
        ? cause
        : new LobbyError('REQUEST_FAILED', `a request failed: ${messageOf(cause)}`, { cause });
    try {
      onError(error);
    } catch {
      process.emitWarning(error);
    }
  };
}
