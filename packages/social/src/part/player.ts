import type { Json, Player } from '@lobby-sdk/core';
import { idSchema, jsonSchema, parseInput } from '@lobby-sdk/core/internal';
import { limits } from 'lobby-sdk';
import { z } from 'zod';

/** A player as the lobby takes one, or only their id. */
export type PlayerOrId = Player | string;

// The lobby checks the other fields when the player queues.
const playerSchema = jsonSchema(2 * limits.dataLength).pipe(
  z.looseObject({
    id: idSchema,
    name: idSchema.optional(),
    rating: z.number().optional(),
  }) as unknown as z.ZodType<Player, Json>,
);

/** Checks a player, and returns a copy that is safe to store. */
export function parsePlayer(player: PlayerOrId): Player {
  return parseInput(playerSchema, typeof player === 'string' ? { id: player } : player, 'player');
}
