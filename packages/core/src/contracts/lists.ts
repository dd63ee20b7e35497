// Up to this length, reading a list is quicker than making a set of it.
const SHORT_LIST = 8;

/** The items of `first` that `second` also has, in their order, in time linear in the two lists. */
export function inBoth<Item>(first: readonly Item[], second: readonly Item[]): readonly Item[] {
  if (first === second) return first;
  const isLong = first.length > SHORT_LIST && second.length > SHORT_LIST;
  const listed = isLong ? new Set(second) : undefined;
  // Often nothing is dropped, so the copy is made only when something is.
  let both: Item[] | undefined;
  for (let at = 0; at < first.length; at++) {
    const item = first[at]!;
    if (listed ? listed.has(item) : second.includes(item)) both?.push(item);
    else both ??= first.slice(0, at);
  }
  return both ?? first;
}
