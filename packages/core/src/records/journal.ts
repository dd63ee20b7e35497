import type { Entry } from '../contracts/store.js';
import type { Records, Slot } from './records.js';

interface Write {
  readonly records: Records;
  readonly slot: Slot<unknown>;
  readonly before: unknown;
  readonly opened: boolean;
}

/** The uncommitted writes and events of one batch, which can be undone back to any point. */
export class Journal {
  readonly writes: Write[] = [];
  events: unknown[] = [];
  /** Whether the batch deletes the partition. */
  drop = false;
  private batch = 0;

  write(records: Records, key: string, value: unknown): void {
    const existing = records.slots.get(key);
    if (value === existing?.value) return;
    const slot = existing ?? records.open(key);
    this.writes.push({ records, slot, before: slot.value, opened: !existing });
    records.apply(slot, value);
  }

  undo(writeCount = 0, eventCount = 0): void {
    while (this.writes.length > writeCount) {
      const { records, slot, before, opened } = this.writes.pop()!;
      records.apply(slot, before);
      if (opened) records.slots.delete(slot.key);
    }
    // The store may still hold the array of a commit that was sent.
    this.events = this.events.slice(0, eventCount);
    if (writeCount === 0) this.drop = false;
  }

  /** The net effect: each record once, and none that ended as it began. */
  changes(): Entry[] {
    const changes: Entry[] = [];
    const batch = ++this.batch;
    for (const { records, slot, before } of this.writes) {
      if (slot.batch === batch) continue;
      slot.batch = batch;
      const { key, value } = slot;
      if (value !== before) changes.push({ table: records.name, key, value });
    }
    return changes;
  }

  /** Makes the batch permanent. */
  accept(): void {
    for (let write; (write = this.writes.pop());) {
      if (write.slot.value === undefined) write.records.slots.delete(write.slot.key);
    }
    this.events = [];
    this.drop = false;
  }
}
