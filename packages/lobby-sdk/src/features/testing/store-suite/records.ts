import type { Entry, Reading, Store } from '../../../index.js';

/** Differs for any two records of a partition. */
export const recordId = ({ table, key }: Entry): string => JSON.stringify([table, key]);

export function applyChanges(records: Map<string, Entry>, changes: readonly Entry[]): void {
  for (const { table, key, value } of changes) {
    const entry = { table, key, value };
    if (value === undefined) records.delete(recordId(entry));
    else records.set(recordId(entry), entry);
  }
}

export function inOrder<Each extends Entry>(records: Map<string, Each>): Each[] {
  return [...records.keys()].sort().map((id) => records.get(id)!);
}

/** Reads every page. The records come once each and in order, with the last page's head. */
export async function allRecords(
  store: Store,
  partition: string,
  betweenPages?: () => Promise<unknown>,
): Promise<Reading & { readonly records: Entry[] }> {
  const found = new Map<string, Entry>();
  for (let cursor: string | undefined; ; await betweenPages?.()) {
    const page = await store.read(partition, { kind: 'records', cursor });
    for (const { table, key, value } of page.records ?? []) {
      found.set(recordId({ table, key }), { table, key, value });
    }
    cursor = page.cursor;
    if (cursor === undefined) return { head: page.head, time: page.time, records: inOrder(found) };
  }
}
