import type { PublicLocation } from 'lobby-sdk';

/** The lists of players in a location, which are most of its size in a large room. */
const PATHS = [
  ['room', 'players'],
  ['match', 'players'],
  ['match', 'teams'],
] as const;

/** A location's lists as JSON, by paths such as `room.players`. */
export type PlayerLists = ReadonlyMap<string, string>;

type Holders = Partial<Record<'room' | 'match', Record<string, unknown>>>;

export function listsOf(location: PublicLocation | null): PlayerLists {
  const lists = new Map<string, string>();
  for (const [holder, field] of PATHS) {
    const list = (location as Holders | null)?.[holder]?.[field];
    if (list) lists.set(`${holder}.${field}`, JSON.stringify(list));
  }
  return lists;
}

/** A shallow copy of a location without the lists at these paths. */
export function omitLists(location: PublicLocation | null, paths: readonly string[]): unknown {
  return replaceLists(location, paths, () => undefined);
}

/** Completes a push whose `unchanged` names these paths, with the lists of the location before. */
export function restoreLists(
  location: PublicLocation | null,
  paths: readonly string[],
  earlier: PlayerLists,
): PublicLocation | null {
  return replaceLists(location, paths, (path) => JSON.parse(earlier.get(path) ?? '[]'));
}

function replaceLists(
  location: PublicLocation | null,
  paths: readonly string[],
  listAt: (path: string) => unknown,
): PublicLocation | null {
  if (!location) return null;
  const copy = { ...location } as Holders;
  for (const [holder, field] of PATHS) {
    const path = `${holder}.${field}`;
    if (paths.includes(path)) copy[holder] = { ...copy[holder], [field]: listAt(path) };
  }
  return copy as PublicLocation;
}
