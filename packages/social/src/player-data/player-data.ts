import { LobbyError } from '@lobby-sdk/core';
import { contractSchema, messageOf, parseInput, quote } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { checkIds } from '../part/ids.js';
import type { PlayerDataHolder } from '../part/part.js';

const holderSchema = contractSchema<PlayerDataHolder>('part', 'exportPlayer', 'erasePlayer');
const partsSchema = z.custom<object>(
  (parts) => typeof parts === 'object' && parts !== null && Object.keys(parts).length > 0,
  'Name at least one part, as in { friends, ladder }',
);

function holdersIn(parts: unknown): [name: string, holder: PlayerDataHolder][] {
  return Object.entries(parseInput(partsSchema, parts, 'parts')).map(([name, part]) => [
    name,
    parseInput(holderSchema, part, `parts.${name}`),
  ]);
}

/**
 * Gathers what the given parts keep about a player, as JSON under the parts' names. It rejects
 * rather than leave a part out.
 * @param parts - Such as `{ parties, friends, chat, ladder }`, and any of the game's own.
 */
export async function exportPlayer<Name extends string>(
  playerId: string,
  parts: Record<Name, PlayerDataHolder>,
): Promise<Record<Name, unknown>> {
  checkIds({ playerId });
  const reads = holdersIn(parts).map(async ([name, part]) => [
    name,
    (await part.exportPlayer(playerId)) ?? null,
  ]);
  return Object.fromEntries(await Promise.all(reads)) as Record<Name, unknown>;
}

/**
 * Deletes a player from the given parts. A part that fails does not stop the others: the call then
 * rejects with `ERASE_INCOMPLETE`, whose `details.parts` names them, and is safe to repeat.
 * @param parts - Such as `{ parties, friends, chat, ladder }`, and any of the game's own.
 */
export async function erasePlayer(
  playerId: string,
  parts: Record<string, PlayerDataHolder>,
): Promise<void> {
  checkIds({ playerId });
  const holders = holdersIn(parts);
  const outcomes = await Promise.allSettled(
    holders.map(async ([, part]) => part.erasePlayer(playerId)),
  );
  const failures = outcomes.flatMap((outcome, i) =>
    outcome.status === 'rejected'
      ? [{ name: holders[i]![0], cause: outcome.reason as unknown }]
      : [],
  );
  if (failures.length === 0) return;
  const names = failures.map(({ name }) => name);
  const { cause } = failures[0]!;
  const message = `${quote(playerId)} may remain in ${names.join(', ')} (${messageOf(cause)}). Repeat the call.`;
  throw new LobbyError('ERASE_INCOMPLETE', message, { cause, details: { parts: names } });
}
