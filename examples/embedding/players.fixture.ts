import type { Player } from 'lobby-sdk';

/** What no client may ever receive. */
export const HIDDEN = /rating|secret|seed|quality/;

/** Takes the token `token-ID`, and fails like a broken database on `broken`. */
export async function authenticate(token: string): Promise<Player | undefined> {
  if (token === 'broken') throw new Error('secret database is down');
  const id = token.match(/^token-(.+)$/)?.[1];
  return id ? { id, rating: 1777, data: { note: 'secret' } } : undefined;
}
