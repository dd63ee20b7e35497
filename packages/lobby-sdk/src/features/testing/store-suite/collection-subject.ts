import { ok } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Answer, Change, Item, Query, Store, Write, WriteResult } from '../../../index.js';
import { inOrder, recordId } from './records.js';
import { same } from './same.js';

const essence = ({ table, key, value, score, version }: Item): Item => ({
  table,
  key,
  value,
  score,
  version,
});

/** A collection under test, and what it should hold. */
export class CollectionSubject {
  private readonly items = new Map<string, Item>();

  constructor(
    readonly store: Store,
    readonly name: string,
  ) {}

  /** Sends a write, and expects it from now on if the store says that it took it. */
  async offer(
    changes: readonly Change[],
    expect: Write['expect'] = [],
    store = this.store,
  ): Promise<WriteResult & { id: string }> {
    const id = randomUUID();
    const result = await store.write(this.name, { id, expect, changes });
    let appends = 0;
    for (const { table, key, value, score, append } of result.written ? changes : []) {
      const item = {
        table,
        key,
        value,
        score: append === undefined ? score : result.scores?.[appends++],
        version: id,
      };
      if (value === undefined) this.items.delete(recordId(item));
      else this.items.set(recordId(item), item);
    }
    return { ...result, id };
  }

  async write(
    changes: readonly Change[],
    expect?: Write['expect'],
  ): Promise<WriteResult & { id: string }> {
    const result = await this.offer(changes, expect);
    ok(
      result.written,
      `in ${JSON.stringify(this.name)}, a write whose records were as expected was refused`,
    );
    return result;
  }

  async ask(query: Query, store = this.store): Promise<Answer> {
    return (await store.select(this.name, [query])).answers[0]!;
  }

  /** Expects exactly the records that the accepted writes lead to, both in pages and by their keys. */
  async verify(store = this.store): Promise<void> {
    const expected = inOrder(this.items);
    const sorted = (items: readonly Item[]) =>
      inOrder(new Map(items.map((item) => [recordId(item), essence(item)])));
    const paged: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.ask({ kind: 'all', cursor }, store);
      for (const item of page.items ?? []) paged.push(item);
      ({ cursor } = page);
    } while (cursor !== undefined);
    same(sorted(paged), expected);

    const queries = [...new Set(expected.map(({ table }) => table))].map((table): Query => {
      const keys = expected.filter((item) => item.table === table).map(({ key }) => key);
      return { kind: 'keys', table, keys: [...keys, 'never written'] };
    });
    const { answers } = await store.select(this.name, queries);
    same(sorted(answers.flatMap(({ items = [] }) => items)), expected);
  }

  async empty(): Promise<void> {
    await this.offer(Array.from(this.items.values(), ({ table, key }) => ({ table, key })));
  }
}
