// The difference between two versions of a record, as JSON. This is part of the stored format.
//
// Records are immutable, and a new version shares its unchanged parts with the old. So the parts are
// compared by identity, and finding the difference never reads inside one that is the same.

export type Patch =
  /** Takes the place of the old value. Without a value, it removes a field. */
  | readonly [kind: 'is', value?: unknown]
  | readonly [kind: 'fields', changed: readonly (readonly [name: string, patch: Patch])[]]
  | readonly [kind: 'items', pieces: readonly Piece[]];

/** The next part of a new list: a run of the old one's items, or one item made from the old one at `from`. */
type Piece = readonly [from: number, to: number] | readonly [from: number, patch: Patch];

type Fields = Readonly<Record<string, unknown>>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function diff(before: unknown, after: unknown): Patch {
  if (Array.isArray(before) && Array.isArray(after)) return ['items', diffItems(before, after)];
  // Objects with different ids are different things, and share nothing.
  if (isFields(before) && isFields(after) && before.id === after.id)
    return ['fields', diffFields(before, after)];
  return after === undefined ? ['is'] : ['is', after];
}

function diffFields(before: Fields, after: Fields): [string, Patch][] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => old.get(name) !== now.get(name))
    .map((name) => [name, diff(old.get(name), now.get(name))]);
}

function diffItems(before: readonly unknown[], after: readonly unknown[]): Piece[] {
  const pieces: Piece[] = [];
  let places: Map<unknown, number> | undefined;
  for (let at = 0, next = 0; at < after.length;) {
    const item = after[at];
    // Mostly one item has come or gone, so the list needs no index.
    let from = item === before[next] ? next : item === before[next + 1] ? next + 1 : undefined;
    const isAppended = places === undefined && at >= before.length;
    if (from === undefined && !isAppended)
      from = (places ??= new Map(before.map((each, place) => [each, place]))).get(item);
    if (from === undefined) {
      pieces.push([next, diff(before[next], item)]);
      next++;
      at++;
      continue;
    }
    for (next = from; at < after.length && after[at] === before[next]; next++) at++;
    pieces.push([from, next]);
  }
  return pieces;
}

export function applyPatch(before: unknown, patch: Patch): unknown {
  if (patch[0] === 'is') return patch[1];
  if (patch[0] === 'items') {
    const items = before as readonly unknown[];
    const parts = patch[1].map(([from, rest]) =>
      typeof rest === 'number' ? items.slice(from, rest) : [applyPatch(items[from], rest)],
    );
    return ([] as unknown[]).concat(...parts);
  }
  const fields = new Map(Object.entries(before as Fields));
  for (const [name, change] of patch[1]) {
    const value = applyPatch(fields.get(name), change);
    if (value === undefined) fields.delete(name);
    else fields.set(name, value);
  }
  return Object.fromEntries(fields);
}
