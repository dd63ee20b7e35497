import { LobbyError } from '@lobby-sdk/core';
import { wordingOf } from '@lobby-sdk/core/internal';
import { publicError } from 'lobby-sdk';
import type { WireError } from '../protocol/frames.js';

/** A game server is trusted, so it is told of every failure but those of this process and its store. */
export function toServerError(thrown: unknown, report: (cause: unknown) => void): WireError {
  if (!(thrown instanceof LobbyError) || !isShown(thrown))
    return publicError(thrown, undefined, report);
  return { code: thrown.code, message: wordingOf(thrown), details: thrown.details };
}

// The other kinds' messages are for operators, and may name hosts, keys or the game's own exceptions.
function isShown({ code, kind, cause }: LobbyError): boolean {
  // Whoever is wiring up a game server needs to hear that the pool belongs to no lobby.
  if (code === 'NOT_SET_UP' && cause === undefined) return true;
  return kind === 'invalid' || kind === 'refused' || kind === 'rejected';
}
