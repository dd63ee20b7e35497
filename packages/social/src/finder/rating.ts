import { DEFAULT_RATING, LobbyError, type Player } from '@lobby-sdk/core';
import type { Ladder } from 'lobby-sdk/ratings';
import type { Wiring } from '../part/wiring.js';

/** The rating that a player would queue with in a mode: a ladder's, unless they are new to it and bring their own. */
export async function ratingOf(
  wiring: Wiring,
  { id, rating }: Player,
  mode: string,
): Promise<number> {
  for (const ladder of wiring.findAll<Ladder>('ladder')) {
    try {
      const standing = await ladder.get(id, { mode });
      return standing.matches > 0 ? standing.rating : (rating ?? standing.rating);
    } catch (error) {
      if (!(error instanceof LobbyError && error.code === 'UNKNOWN_MODE')) throw error;
    }
  }
  return rating ?? DEFAULT_RATING;
}
