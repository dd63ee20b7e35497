interface Watch<Value> {
  readonly value: Value;
  users: number;
}

/** One watch for each key, which lasts while anything uses it. */
export class SharedWatches<Value> {
  private readonly watches = new Map<string, Watch<Value>>();

  constructor(
    private readonly start: (key: string) => Value,
    private readonly stop: (value: Value) => void,
  ) {}

  get(key: string): Value | undefined {
    return this.watches.get(key)?.value;
  }

  get size(): number {
    return this.watches.size;
  }

  values(): Value[] {
    return Array.from(this.watches.values(), ({ value }) => value);
  }

  acquire(key: string): Value {
    let watch = this.watches.get(key);
    if (!watch) this.watches.set(key, (watch = { value: this.start(key), users: 0 }));
    watch.users++;
    return watch.value;
  }

  release(key: string): void {
    const watch = this.watches.get(key)!;
    if (--watch.users > 0) return;
    this.watches.delete(key);
    this.stop(watch.value);
  }
}
