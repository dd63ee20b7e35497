import { DEFAULT_RATING, type Player } from '@lobby-sdk/core';
import type { Plugin } from 'lobby-sdk';
import type { Wiring } from '../part/wiring.js';

/** The rating that a player would queue with in a mode: what a ladder puts on their ticket, or else their own. */
export async function ratingOf(wiring: Wiring, player: Player, mode: string): Promise<number> {
  const ticket = { players: [player], modes: [mode] };
  const context = { lobby: undefined, room: undefined, settleOutcomes: async () => {} };
  for (const ladder of wiring.findAll<Plugin>('ladder')) {
    const rating = (await ladder.admit!(ticket, context))?.byMode?.[0]?.[0]?.rating;
    if (rating !== undefined) return rating;
  }
  return player.rating ?? DEFAULT_RATING;
}
