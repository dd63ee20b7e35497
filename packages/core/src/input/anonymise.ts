/** The fields of a match whose keys may be ids. Elsewhere a key is a field's name, even if a player has it as an id. */
const BY_PLAYER = ['playerStats', 'stages', 'data'];

/**
 * JSON with an alias wherever it holds a player's id, as a value or as the key of a `BY_PLAYER` field. An object whose `id` is theirs keeps
 * nothing else. Whatever does not hold the id is returned as it is, not copied.
 */
export function anonymise<T>(value: T, playerId: string, alias: string, isByPlayer = false): T {
  if (value === playerId) return alias as T;
  if (typeof value !== 'object' || value === null) return value;
  if ((value as { id?: unknown }).id === playerId) return { id: alias } as T;
  const isList = Array.isArray(value);
  const before = Object.entries(value);
  const after = before.map(([key, child]) => [
    isByPlayer && !isList && key === playerId ? alias : key,
    anonymise(child, playerId, alias, isByPlayer || BY_PLAYER.includes(key)),
  ]);
  if (after.every(([key, child], at) => key === before[at]![0] && child === before[at]![1]))
    return value;
  return (isList ? after.map(([, child]) => child) : Object.fromEntries(after)) as T;
}
