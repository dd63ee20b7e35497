import type { Answer, Change, Item, Query, Write } from '@lobby-sdk/core';
import { ScoreOrder, type Scored } from './score-order.js';

interface StoredTable {
  readonly items: Map<string, Item>;
  readonly order: ScoreOrder<Item & Scored>;
}

const NO_ITEMS: Answer = { items: [] };

const isScored = (item: Item | undefined): item is Item & Scored => item?.score !== undefined;

/** One collection's records. */
export class StoredCollection {
  private readonly tables = new Map<string, StoredTable>();

  get isEmpty(): boolean {
    return this.tables.size === 0;
  }

  answer(query: Query): Answer {
    if (query.kind === 'all')
      return { items: [...this.tables.values()].flatMap(({ items }) => [...items.values()]) };
    const table = this.tables.get(query.table);
    if (query.kind === 'keys')
      return { items: query.keys.flatMap((key) => table?.items.get(key) ?? []) };
    if (query.kind === 'position') {
      const item = table?.items.get(query.key);
      return isScored(item) ? { count: table!.order.positionOf(item) } : {};
    }
    if (!table) return query.kind === 'count' ? { count: 0 } : NO_ITEMS;
    const [start, end] = table.order.span(query.min, query.max);
    if (query.kind === 'count') return { count: end - start };
    const { reverse, offset = 0, limit } = query;
    if (!reverse)
      return { items: table.order.slice(start + offset, Math.min(end, start + offset + limit)) };
    return {
      items: table.order.slice(Math.max(start, end - offset - limit), end - offset).reverse(),
    };
  }

  /** @returns The changes with their scores, or `undefined` if a record is not as expected. */
  write({ id, expect, changes }: Write): Change[] | undefined {
    const isExpected = expect.every(
      ({ table, key, version }) => this.tables.get(table)?.items.get(key)?.version === version,
    );
    return isExpected ? changes.map((change) => this.apply(change, id)) : undefined;
  }

  private apply({ table: name, key, value, score, append }: Change, version: string): Change {
    const table = this.tables.get(name) ?? {
      items: new Map<string, Item>(),
      order: new ScoreOrder(),
    };
    const { items, order } = table;
    const before = items.get(key);
    const item = {
      table: name,
      key,
      value,
      version,
      score: append === undefined ? score : (order.highest ?? 0) + append,
    };
    if (isScored(before)) order.delete(before);
    if (value === undefined) items.delete(key);
    else {
      items.set(key, item);
      if (isScored(item)) order.add(item);
    }
    if (items.size === 0) this.tables.delete(name);
    else this.tables.set(name, table);
    return item;
  }
}
