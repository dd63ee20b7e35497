import { LobbyError } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';

/** Anything that knows who has blocked whom, such as the result of `createFriends`. */
export interface BlockList {
  /** Whether `blockerId` has blocked `otherId`. */
  hasBlocked(blockerId: string, otherId: string): Promise<boolean>;
}

export async function requireUnblocked(
  blocks: BlockList | undefined,
  from: string,
  to: string,
): Promise<void> {
  if (await blocks?.hasBlocked(to, from)) throw blockedError(from, to);
}

export function blockedError(from: string, to: string): LobbyError {
  return new LobbyError('BLOCKED', `${quote(from)} cannot reach ${quote(to)} past a block.`);
}
