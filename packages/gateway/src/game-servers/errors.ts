import { LobbyError, Refusal, wordingOf } from '@lobby-sdk/core';
import { publicError } from 'lobby-sdk';
import type { WireError } from '../protocol/frames.js';

// Their messages are for operators, and may name hosts, keys or the game's own exceptions.
const HIDDEN =
  /^(STORE_.*|OVERLOADED|CLOSED|ADMIT_TIMEOUT|OUTCOME_UNKNOWN|.*_FAILED|.*_MISMATCH|FORMAT_.*|UNSAFE_.*|INVALID_(OPTION|RULE|CONNECTION))$/;

/** A game server is trusted, so it is told of every failure but those of this process and its store. */
export function toServerError(thrown: unknown, report: (cause: unknown) => void): WireError {
  if (!(thrown instanceof LobbyError) || !isShown(thrown))
    return publicError(thrown, undefined, report);
  return { code: thrown.code, message: wordingOf(thrown), details: thrown.details };
}

function isShown(error: LobbyError): boolean {
  const { code, isInternal } = error;
  return error instanceof Refusal || !(isInternal || HIDDEN.test(code));
}
