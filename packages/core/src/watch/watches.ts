import { LobbyError, messageOf } from '../contracts/error.js';
import { parseInput } from '../input/parse.js';
import { functionSchema } from '../input/schemas.js';
import { digest } from '../internal/digest.js';
import { ReadLoop } from './read-loop.js';
import { Retries } from './retries.js';
import type { Source } from './source.js';

const listenerSchema = functionSchema();

/** Called by a reading before it looks at something, so that it runs again when that changes. */
export type Depend = (source: Source, key: string) => void;

/** A part's watches: values that are read again when what they depend on changes. */
export class Watches extends Retries {
  private readonly all = new Set<ReadLoop>();

  /**
   * Calls `listener` with what `read` gives for a key, and with each result that differs from the last.
   * @returns The function that ends it.
   */
  follow<Value>(
    key: string,
    read: (key: string, depend: Depend) => Promise<Value>,
    listener: (value: Value) => unknown,
  ): () => void {
    this.check(listener);
    const watch = new ValueWatch(this, key, read, listener);
    this.all.add(watch);
    watch.wake();
    return () => void (this.all.delete(watch) && watch.stop());
  }

  /** Refuses a listener that is no function, or that comes after `close`. */
  check(listener: unknown): void {
    parseInput(listenerSchema, listener, 'listener');
    if (this.isClosed) throw new LobbyError('CLOSED', 'this part was closed. Create a new one.');
  }

  /** Calls a user's listener, whose failure harms nothing else. */
  tell<Value>(listener: (value: Value) => unknown, value: Value): void {
    new Promise((resolve) => resolve(listener(value))).catch((cause: unknown) => {
      const message = `a listener threw: ${messageOf(cause)}`;
      this.onError(new LobbyError('LISTENER_FAILED', message, { cause }));
    });
  }

  close(): void {
    this.isClosed = true;
    for (const watch of this.all) watch.stop();
    this.all.clear();
  }
}

interface Dependency {
  readonly source: Source;
  readonly key: string;
  readonly stop: () => void;
}

class ValueWatch<Value> extends ReadLoop {
  private dependencies: readonly Dependency[] = [];
  /** The last result, as JSON or, if that is long, its digest. */
  private last: string | undefined;

  constructor(
    protected override readonly retries: Watches,
    private readonly key: string,
    private readonly reader: (key: string, depend: Depend) => Promise<Value>,
    private readonly listener: (value: Value) => unknown,
  ) {
    super(retries);
  }

  override stop(): void {
    super.stop();
    this.keepOnly(new Set());
  }

  protected async read(): Promise<void> {
    const needed = new Set<Dependency>();
    const value = await this.reader(this.key, (source, key) => {
      if (!this.isStopped) needed.add(this.dependOn(source, key));
    });
    this.keepOnly(needed);
    const text = JSON.stringify([value]);
    const mark = text.length > 64 ? digest(text) : text;
    if (mark !== this.last && !this.isStopped) this.retries.tell(this.listener, value);
    this.last = mark;
  }

  private dependOn(source: Source, key: string): Dependency {
    const known = this.dependencies.find((each) => each.source === source && each.key === key);
    if (known) return known;
    const added = { source, key, stop: source.watch(key, this) };
    this.dependencies = this.dependencies.concat(added);
    return added;
  }

  private keepOnly(needed: ReadonlySet<Dependency>): void {
    if (needed.size === this.dependencies.length && !this.isStopped) return;
    for (const dependency of this.dependencies) if (!needed.has(dependency)) dependency.stop();
    this.dependencies = this.dependencies.filter((dependency) => needed.has(dependency));
  }
}
