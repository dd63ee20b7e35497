import type { Commit, Entry } from '../contracts/store.js';
import type { Journal } from '../records/journal.js';
import type { Replica, Snapshot } from '../records/replica.js';
import type { Host } from './host.js';
import type { Packing } from './packing.js';
import { applyPatch, diff, type Patch } from './patch.js';

/** In the store only. A key is `place/table/key`, where a record's patches have the places 0, 1, 2… */
const PATCHES = '$patches';

const patchKey = (place: number, table: string, key: string): string => `${place}/${table}/${key}`;

function parsePatchKey(text: string): { place: number; table: string; key: string } {
  const [place, table] = text.split('/', 2) as [string, string];
  return { place: Number(place), table, key: text.slice(place.length + table.length + 2) };
}

// A store that keeps objects hands them back as they were.
const unpack = (packing: Packing<unknown> | undefined, value: unknown): unknown =>
  packing && Array.isArray(value) ? packing.unpack(value as never) : value;

/** Translates between one partition's records and what its store holds: packed records, and their patches. */
export class Codec {
  /** How many patches the store holds, by `table/key`, for each record that has any. */
  private readonly patchCounts = new Map<string, number>();
  /** Lists of records, as `table/key`, that the next commit writes whole if they have patches. */
  readonly rewrites = new Set<readonly string[]>();

  constructor(
    private readonly host: Host,
    private readonly replica: Replica,
  ) {}

  /** The records that the store holds patches for, as `table/key`. */
  patched(): string[] {
    return [...this.patchCounts.keys()];
  }

  /** @param journal - The batch that the commit was made from. */
  encode(commit: Commit, journal: Journal): Commit {
    const { packings, store } = this.host;
    // Another process may reach the same store through a wrapper that serialises, and have left patches.
    if (!packings || (store.keepsObjects && this.patchCounts.size === 0)) return commit;
    const { parent, head, writer, drop } = commit;
    const earlier = journal.earlierValues();
    const changes: Entry[] = [];
    const rewrites = this.rewrites.size > 0 ? new Set([...this.rewrites].flat()) : undefined;
    commit.changes.forEach((change, at) => {
      const packing = packings.records.get(change.table);
      const isRewrite = rewrites?.delete(`${change.table}/${change.key}`);
      if (packing) this.encodeChange(packing, change, isRewrite ? undefined : earlier[at], changes);
      else changes.push(change);
    });
    for (const name of rewrites ?? []) {
      if (!this.patchCounts.has(name)) continue;
      const { table, key } = parsePatchKey(`0/${name}`);
      const value = this.replica.get({ name: table }, key);
      this.encodeChange(packings.records.get(table)!, { table, key, value }, undefined, changes);
    }
    const events = commit.events.map((event) =>
      packings.events.pack(event, head.time, this.replica),
    );
    return { parent, head, changes, events, writer, drop };
  }

  /** Call it with each encoded commit of this process that the store has taken. */
  committed({ changes, drop }: Commit): void {
    if (drop) return this.patchCounts.clear();
    for (const change of changes) if (change.table === PATCHES) this.countPatch(change);
  }

  /** Applies another process's commit to the replica, and returns it decoded. */
  apply(stored: Commit): Commit {
    const {
      host: { packings },
      replica,
    } = this;
    const { parent, head, writer, drop } = stored;
    const changes = packings ? this.decodeChanges(stored.changes) : stored.changes;
    this.committed(stored);
    if (drop) replica.replace(new Map());
    else replica.apply(changes);
    if (!packings) return stored;
    const events = stored.events.map((event) =>
      Array.isArray(event) ? packings.events.unpack(event as never, head.time, replica) : event,
    );
    return { parent, head, changes, events, writer, drop };
  }

  /** Changes the snapshot in place. */
  decodeSnapshot(snapshot: Snapshot): void {
    for (const [table, packing] of this.host.packings?.records ?? [])
      snapshot.get(table)?.forEach((value, key, values) => values.set(key, unpack(packing, value)));

    const patches = Array.from(snapshot.get(PATCHES) ?? [], ([key, patch]) => ({
      ...parsePatchKey(key),
      patch,
    }));
    snapshot.delete(PATCHES);
    this.patchCounts.clear();
    for (const { place, table, key, patch } of patches.sort((a, b) => a.place - b.place)) {
      const records = snapshot.get(table)!;
      records.set(key, applyPatch(records.get(key), patch as Patch));
      this.patchCounts.set(`${table}/${key}`, place + 1);
    }
  }

  private decodeChanges(stored: readonly Entry[]): Entry[] {
    const changes: Entry[] = [];
    for (const { table, key, value } of stored) {
      if (table !== PATCHES)
        changes.push({ table, key, value: unpack(this.host.packings!.records.get(table), value) });
      else if (value !== undefined) {
        const target = parsePatchKey(key);
        const before = this.replica.get({ name: target.table }, target.key);
        changes.push({
          table: target.table,
          key: target.key,
          value: applyPatch(before, value as Patch),
        });
      }
    }
    return changes;
  }

  private encodeChange(
    packing: Packing<unknown>,
    { table, key, value }: Entry,
    before: unknown,
    changes: Entry[],
  ): void {
    const count = this.patchCounts.size === 0 ? 0 : (this.patchCounts.get(`${table}/${key}`) ?? 0);
    if (before !== undefined && value !== undefined && count < (packing.maxPatches?.(value) ?? 0)) {
      changes.push({
        table: PATCHES,
        key: patchKey(count, table, key),
        value: diff(before, value),
      });
      return;
    }
    changes.push({ table, key, value: value === undefined ? undefined : packing.pack(value) });
    for (let place = 0; place < count; place++)
      changes.push({ table: PATCHES, key: patchKey(place, table, key) });
  }

  private countPatch(change: Entry): void {
    const { place, table, key } = parsePatchKey(change.key);
    if (change.value === undefined) this.patchCounts.delete(`${table}/${key}`);
    else this.patchCounts.set(`${table}/${key}`, place + 1);
  }
}
