import type { IncomingMessage } from 'node:http';
import { LobbyError, Refusal } from '@lobby-sdk/core';
import { messageOf } from '@lobby-sdk/core/internal';
import { withCode } from './errors.js';

/** Calls the game's `authenticate`. What it throws may quote the token, so that is blanked. */
export async function identify<Identity>(
  authenticate: (token: string, request: IncomingMessage) => Identity | Promise<Identity>,
  token: string,
  request: IncomingMessage,
): Promise<NonNullable<Identity>> {
  let identity: Identity;
  try {
    identity = await authenticate(token, request);
  } catch (cause) {
    if (cause instanceof Refusal) throw withCode(cause as Refusal, 'UNAUTHENTICATED');
    const reason = token ? messageOf(cause).replaceAll(token, '<token>') : messageOf(cause);
    const message = `authenticate threw: ${reason}. To refuse a token, return nothing or throw a Refusal.`;
    throw new LobbyError('AUTHENTICATE_FAILED', message);
  }
  if (identity === undefined || identity === null || identity === false) {
    throw new LobbyError('UNAUTHENTICATED', 'the token was refused. Get a new one.');
  }
  return identity;
}
