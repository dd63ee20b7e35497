import { LobbyError } from '@lobby-sdk/core';
import { contractSchema } from '@lobby-sdk/core/internal';

/** What other parts use of conduct. */
export interface SpeechGuard {
  /** Rejects with `CHAT_RESTRICTED` or `BANNED` while a player may not speak. */
  checkChat(playerId: string): Promise<void>;
}

export const guardSchema = contractSchema<SpeechGuard>('conduct', 'checkChat');

/** Whether a player is under a chat restriction. It rejects with `BANNED` for a ban. */
export async function isRestricted(
  conduct: SpeechGuard | undefined,
  playerId: string,
): Promise<boolean> {
  try {
    await conduct?.checkChat(playerId);
    return false;
  } catch (error) {
    if (error instanceof LobbyError && error.code === 'CHAT_RESTRICTED') return true;
    throw error;
  }
}

/** Rejects with `BANNED` for a ban. A chat restriction alone does not stop a player from inviting. */
export async function requireUnbanned(
  conduct: SpeechGuard | undefined,
  playerId: string,
): Promise<void> {
  await isRestricted(conduct, playerId);
}

export function isBanned(conduct: SpeechGuard | undefined, playerId: string): Promise<boolean> {
  return requireUnbanned(conduct, playerId).then(
    () => false,
    (error: unknown) =>
      (error instanceof LobbyError && error.code === 'BANNED') || Promise.reject(error),
  );
}
