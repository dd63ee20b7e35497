import { LobbyError } from '@lobby-sdk/core';
import { messageOf } from '@lobby-sdk/core/internal';

/** Answers that prove a command was not applied, and that a retry would only get again. */
const REFUSALS: readonly [pattern: RegExp, code: string, remedy: string][] = [
  [/^(NOAUTH|WRONGPASS)/, 'STORE_DENIED', 'Check the user name and password'],
  [/^NOPERM/, 'STORE_DENIED', 'Allow this user the commands and keys listed in docs/redis.md'],
  [/^OOM/, 'STORE_FULL', 'Raise maxmemory, or free some memory'],
  [/^(ERR )?LAYOUT/, 'FORMAT_TOO_NEW', 'Upgrade to the release that the other processes run'],
  [/^WRONGTYPE/, 'INVALID_OPTION', 'Other data uses the same keys, so choose another prefix'],
  [/^ERR (DB index|SELECT is not allowed)/, 'INVALID_OPTION', 'Choose a database that it has'],
];

/** Words a failure for the caller. It keeps no `cause`: ioredis's errors hold whole commands. */
export function storeError(address: string, error: unknown): LobbyError {
  if (error instanceof LobbyError) return error;
  const reason = reasonOf(error);
  const refusal = REFUSALS.find(([pattern]) => pattern.test(reason));
  if (!refusal) return unavailable(address, `failed: ${reason}`);
  const [, code, remedy] = refusal;
  return new LobbyError(code, `Redis at ${address} answered: ${reason}. ${remedy}.`);
}

/** A failure that may pass, after which the command may or may not have been applied. */
export function unavailable(address: string, what: string): LobbyError {
  return new LobbyError('STORE_UNAVAILABLE', `Redis at ${address} ${what}.`);
}

export function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return messageOf(first).replace(/\.$/, '');
}
