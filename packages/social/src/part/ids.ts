import { z } from 'zod';
import { idSchema, invalidInput, parseInput } from '@lobby-sdk/core/internal';

/** Checks arguments that are ids, given by name: `checkIds({ playerId, partyId })`. */
export function checkIds(ids: Record<string, unknown>): void {
  for (const name in ids) parseInput(idSchema, ids[name], name);
}

/** Refuses an action of a player on themselves. `field` is the argument that names the other. */
export function requireAnother(playerId: string, otherId: string, field: string): void {
  if (playerId === otherId) throw invalidInput(field, 'It is the player’s own id. Name another');
}

export const cursorSchema = z
  .string()
  .regex(/^\d{1,15}$/, 'Pass the cursor of the page before')
  .optional();
