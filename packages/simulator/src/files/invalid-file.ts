import { LobbyError } from '@lobby-sdk/core';

/** The error for a file that cannot be read, used or written. */
export function invalidFile(
  message: string,
  options?: { cause?: unknown; details?: { line?: number } },
): LobbyError {
  return new LobbyError('INVALID_FILE', message, options);
}
