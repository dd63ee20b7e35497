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
    for (const write of this.writes) {
      const { records, slot } = write;
      if (isNetChange(write, batch))
        changes.push({ table: records.name, key: slot.key, value: slot.value });
    }
    return changes;
  }

  /** For each of the {@link changes}, in order, the record as it was before the batch. */
  earlierValues(): unknown[] {
    const batch = ++this.batch;
    return this.writes.filter((write) => isNetChange(write, batch)).map(({ before }) => before);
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

/** Whether a write is the first to its record, and that record now differs. It marks the record as seen. */
function isNetChange({ slot, before }: Write, batch: number): boolean {
  if (slot.batch === batch) return false;
  slot.batch = batch;
  return slot.value !== before;
}
