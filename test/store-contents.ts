import type { Store } from '@lobby-sdk/core';

/** The records of every partition and collection under a prefix, as JSON by its name. */
export async function contentsOf(store: Store, prefix = ''): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  let cursor: string | undefined;
  do {
    const page = await store.list(prefix, cursor);
    for (const name of page.partitions)
      found[name] = JSON.stringify((await store.read(name, { kind: 'records' })).records);
    for (const name of page.collections)
      found[name] = JSON.stringify((await store.select(name, [{ kind: 'all' }])).answers[0].items);
    ({ cursor } = page);
  } while (cursor !== undefined);
  return found;
}

/** What the social parts have stored, without their schedules and the partitions that only carry news and leases. */
export async function socialContentsOf(store: Store): Promise<Record<string, string>> {
  const all = Object.entries(await contentsOf(store, 'social:'));
  return Object.fromEntries(
    all.filter(([name]) => !/visits\b|-(news|mutes|holders):[^ ]*\/$/.test(name)),
  );
}
