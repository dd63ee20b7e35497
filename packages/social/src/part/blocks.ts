import { LobbyError } from '@lobby-sdk/core';
import { quote, type Source } from '@lobby-sdk/core/internal';

/** Anything that knows who has blocked whom, such as the result of `createFriends`. */
export interface BlockList {
  /** Whether `blockerId` has blocked `otherId`. */
  hasBlocked(blockerId: string, otherId: string): Promise<boolean>;
  /** Calls `listener` when a player's blocks may have changed, until the result is called. */
  watch?(playerId: string, listener: () => void): () => void;
}

export async function requireUnblocked(
  blocks: BlockList | undefined,
  from: string,
  to: string,
): Promise<void> {
  if (await isBlocked(blocks, from, to)) throw blockedError(from, to);
}

/** Whether either of two players has blocked the other. */
export async function isBlocked(
  blocks: BlockList | undefined,
  a: string,
  b: string,
): Promise<boolean> {
  return (await Promise.all([blocks?.hasBlocked(a, b), blocks?.hasBlocked(b, a)])).includes(true);
}

/** Wakes a watch when a player's blocks may have changed. The list is looked up late, as parts join in any order. */
export function blockChangesOf(settings: { readonly friends?: BlockList }): Source {
  return {
    watch: (playerId, waker) =>
      settings.friends?.watch?.(playerId, () => waker.wake()) ?? (() => {}),
  };
}

export function blockedError(from: string, to: string): LobbyError {
  return new LobbyError('BLOCKED', `${quote(from)} cannot reach ${quote(to)} past a block.`);
}
