import btree from 'sorted-btree';

/** A B-tree from keys in a given order to values. */
export type SortedMap<Key, Value> = btree<Key, Value>;

// The package is CommonJS, so Node hands an ES module its whole `exports` as the default.
const BTree = (btree as unknown as { default?: typeof btree }).default ?? btree;

export function sortedMap<Key, Value>(compare: (a: Key, b: Key) => number): SortedMap<Key, Value> {
  return new BTree<Key, Value>(undefined, compare);
}
