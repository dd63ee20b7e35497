import type { Answer, Change, Query, Write } from '../contracts/collection.js';

/** Names one kind of record in a collection, and gives it a type. */
export interface CollectionTable<Value> {
  readonly name: string;
  /** Never set. It only carries the type. */
  readonly value?: Value;
}

/**
 * What a command on a collection reads and writes. Its writes are stored together, and only if nothing
 * that it read has changed.
 */
export interface CollectionTransaction {
  readonly now: number;
  get<Value>(table: CollectionTable<Value>, key: string): Value | undefined;
  scoreOf(table: CollectionTable<unknown>, key: string): number | undefined;
  put<Value>(table: CollectionTable<Value>, key: string, value: Value, score?: number): void;
  delete(table: CollectionTable<unknown>, key: string): void;
}

/**
 * A synchronous function with no side effect outside `tx`. It runs once to show which records it needs,
 * when they all look absent, and again with them. Only its last run counts. If a reply is lost it may be
 * applied twice, so the second time must change nothing.
 */
export type CollectionCommand<Result> = (tx: CollectionTransaction) => Result;

type Known = Pick<Change, 'value' | 'score'> & { readonly version?: string };

const ABSENT: Known = {};

/** Records by table and key. */
class ByTable<Value> extends Map<string, Map<string, Value>> {
  find(table: string, key: string): Value | undefined {
    return this.get(table)?.get(key);
  }

  keep(table: string, key: string, value: Value): void {
    const records = this.get(table);
    if (records) records.set(key, value);
    else this.set(table, new Map([[key, value]]));
  }
}

/** The records that a batch of commands has asked for, and its writes on top of them. */
export class Draft implements CollectionTransaction {
  now = 0;
  /** Whether a command has asked for a record that has not been read yet. */
  isIncomplete = false;
  size = 0;
  private readonly stored = new ByTable<Known>();
  private readonly changed = new ByTable<Change>();
  private undoLog: [change: Change, before: Change | undefined][] = [];

  get queries(): Query[] {
    return Array.from(this.stored, ([table, keys]) => ({
      kind: 'keys',
      table,
      keys: [...keys.keys()],
    }));
  }

  get changes(): Change[] {
    return [...this.changed.values()].flatMap((records) => [...records.values()]);
  }

  get expect(): Write['expect'] {
    return [...this.stored].flatMap(([table, records]) =>
      Array.from(records, ([key, { version }]) => ({ table, key, version })),
    );
  }

  /** Takes the answers to {@link queries}, and forgets all writes. */
  load(answers: readonly Answer[]): void {
    for (const records of this.stored.values())
      for (const key of records.keys()) records.set(key, ABSENT);
    for (const { items = [] } of answers)
      for (const item of items) this.stored.keep(item.table, item.key, item);
    this.changed.clear();
    this.isIncomplete = false;
    this.size = 0;
  }

  /** Runs a command. If it throws, its writes are undone. */
  attempt<Result>(command: CollectionCommand<Result>): Result {
    this.undoLog = [];
    try {
      return command(this);
    } catch (error) {
      for (const [{ table, key }, before] of this.undoLog.reverse()) {
        if (before) this.changed.keep(table, key, before);
        else this.changed.get(table)!.delete(key);
      }
      throw error;
    }
  }

  get<Value>({ name }: CollectionTable<Value>, key: string): Value | undefined {
    return this.find(name, key).value as Value | undefined;
  }

  scoreOf({ name }: CollectionTable<unknown>, key: string): number | undefined {
    return this.find(name, key).score;
  }

  put<Value>({ name }: CollectionTable<Value>, key: string, value: Value, score?: number): void {
    this.change({ table: name, key, value, score });
  }

  delete({ name }: CollectionTable<unknown>, key: string): void {
    const isAbsent = this.stored.find(name, key) === ABSENT && !this.changed.find(name, key);
    if (!isAbsent) this.change({ table: name, key });
  }

  private change(change: Change): void {
    this.undoLog.push([change, this.changed.find(change.table, change.key)]);
    this.changed.keep(change.table, change.key, change);
    this.size++;
  }

  private find(table: string, key: string): Known {
    const known = this.changed.find(table, key) ?? this.stored.find(table, key);
    if (known) return known;
    this.stored.keep(table, key, ABSENT);
    this.isIncomplete = true;
    return ABSENT;
  }
}
