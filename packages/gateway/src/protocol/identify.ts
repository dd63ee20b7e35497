import { LobbyError, messageOf } from '@lobby-sdk/core';

/** Calls the game's `authenticate`. What it throws may quote the token, so that is blanked. */
export async function identify<Identity>(
  authenticate: (token: string) => Identity | Promise<Identity>,
  token: string,
): Promise<NonNullable<Identity>> {
  let identity: Identity;
  try {
    identity = await authenticate(token);
  } catch (cause) {
    const reason = token ? messageOf(cause).replaceAll(token, '<token>') : messageOf(cause);
    const message = `authenticate threw: ${reason}. Return nothing to refuse a token.`;
    throw new LobbyError('AUTHENTICATE_FAILED', message);
  }
  if (identity === undefined || identity === null || identity === false) {
    throw new LobbyError('UNAUTHENTICATED', 'the token was refused. Get a new one.');
  }
  return identity;
}
