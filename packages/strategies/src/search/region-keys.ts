/** Stands for one region, or for several that exactly the same tickets list. */
export interface RegionKey {
  /** How many regions have it. */
  size: number;
  /** The last list that held any of them. */
  list: number;
  /** The key that the regions in that list moved to. */
  next: RegionKey | undefined;
}

const newKey = (list: number): RegionKey => ({ size: 0, list, next: undefined });

/**
 * Gives keys to the regions of one pass. Regions that the same tickets list offer the same matches,
 * so they share a key, and a long list costs one lane instead of hundreds.
 */
export class RegionKeys {
  private readonly keys = new Map<string, RegionKey>();
  private readonly unlisted: RegionKey = { size: Infinity, list: 0, next: undefined };
  private lists = 0;

  /** Notes a ticket's list. A favourite gets a key of its own, so that those who share it meet first. */
  note(names: readonly string[]): void {
    this.split(names, names.length);
    if (names.length > 1) this.split(names, 1);
  }

  /** The key of a region, if any list that was noted has it. */
  find(name: string): RegionKey | undefined {
    return this.keys.get(name);
  }

  /** The keys of a list, in its order and each once. Call it when every list has been noted. */
  keysOf(names: readonly string[]): RegionKey[] {
    const list = ++this.lists;
    const keys = new Array<RegionKey>(names.length);
    let count = 0;
    for (let at = 0; at < names.length; at++) {
      const key = this.keys.get(names[at]!)!;
      if (key.list !== list) keys[count++] = key;
      key.list = list;
    }
    if (count < keys.length) keys.length = count;
    return keys;
  }

  // Partition refinement. Each of the first `count` names moves to a new key, away from the names
  // that shared its key and are not among them.
  private split(names: readonly string[], count: number): void {
    const list = ++this.lists;
    for (let at = 0; at < count; at++) {
      const key = this.keys.get(names[at]!) ?? this.unlisted;
      if (key.list !== list) {
        if (key.size === 1) continue;
        key.list = list;
        key.next = newKey(list);
      }
      // A key that this list has just made has no next, so the list repeats this name.
      if (!key.next) continue;
      key.size--;
      key.next.size++;
      this.keys.set(names[at]!, key.next);
    }
  }
}
