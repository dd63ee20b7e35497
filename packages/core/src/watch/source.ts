/** Is told that something may have changed. */
export interface Waker {
  wake(): void;
}

/** Says when something that is known by a key may have changed. */
export interface Source {
  /** @returns The function that ends it. */
  watch(key: string, waker: Waker): () => void;
}

/** A source that its owner wakes by hand. */
export class Signals implements Source {
  // Lists, since most keys have one waker and a set takes several times the memory.
  private readonly wakers = new Map<string, Waker[]>();

  get size(): number {
    return this.wakers.size;
  }

  watch(key: string, waker: Waker): () => void {
    const wakers = this.wakers.get(key);
    if (wakers) wakers.push(waker);
    else this.wakers.set(key, [waker]);
    return () => this.unwatch(key, waker);
  }

  unwatch(key: string, waker: Waker): void {
    const wakers = this.wakers.get(key) ?? [];
    const at = wakers.indexOf(waker);
    if (at >= 0) wakers.splice(at, 1);
    if (wakers.length === 0) this.wakers.delete(key);
  }

  wake(keys: Iterable<string> = this.wakers.keys()): void {
    for (const key of keys) for (const waker of this.wakers.get(key) ?? []) waker.wake();
  }
}
