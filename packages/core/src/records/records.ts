import { DueQueue } from './due-queue.js';
import type { RecordRef, TableIndex } from './table-index.js';
import type { Table } from './transaction.js';

/** Holds one record. It outlives a deletion until that is committed, so undoing keeps refs valid. */
export class Slot<T> implements RecordRef<T> {
  value: T | undefined = undefined;
  position = -1;
  /** The last batch that reported a change to it. */
  batch = 0;

  constructor(readonly key: string) {}
}

/**
 * Lower bounds on a replica's deadlines, so that a commit need not ask every table what is due. No
 * deadline is earlier than `at`.
 */
export interface DueBounds {
  at: number;
  /** The same for countdowns: the deadlines that have a `setAt`, and so skip outages. */
  countdownAt: number;
}

/** One table's records in one replica, with everything that is derived from them. */
export class Records<T = unknown> {
  readonly slots = new Map<string, Slot<T>>();
  readonly due = new DueQueue<Slot<T>>();
  readonly index: TableIndex<T> | undefined;
  size = 0;
  private readonly owned: Map<string, number> | undefined;

  // Copied out of the table, since tables come in too many shapes for V8 to read them quickly.
  readonly name: string;
  readonly hasCountdowns: boolean;
  private readonly deadline: Table<T>['deadline'];
  private readonly owner: Table<T>['owner'];

  constructor(
    readonly table: Table<T>,
    private readonly dueBounds: DueBounds,
  ) {
    ({ name: this.name, deadline: this.deadline, owner: this.owner } = table);
    this.hasCountdowns = table.deadline?.setAt !== undefined;
    this.index = table.index?.();
    this.owned = table.owner && new Map();
  }

  open(key: string): Slot<T> {
    const slot = new Slot<T>(key);
    this.slots.set(key, slot);
    return slot;
  }

  /** The one function through which local, remote and undone changes all pass. */
  apply(slot: Slot<T>, after: T | undefined): void {
    const before = slot.value;
    slot.value = after;
    if (before === undefined) this.size++;
    if (after === undefined) this.size--;

    const { deadline, owner } = this;
    if (deadline) {
      const dueAt = after === undefined ? undefined : deadline.dueAt(after, slot.key);
      if (dueAt === undefined) this.due.remove(slot);
      else this.schedule(slot, dueAt);
    }
    if (owner) {
      if (after !== undefined) this.countOwner(owner.of(after), 1);
      if (before !== undefined) this.countOwner(owner.of(before), -1);
    }
    this.index?.update(before, after, slot);
  }

  schedule(slot: Slot<T>, dueAt: number): void {
    this.due.set(slot, dueAt);
    const { dueBounds } = this;
    if (dueAt < dueBounds.at) dueBounds.at = dueAt;
    if (this.hasCountdowns && dueAt < dueBounds.countdownAt) dueBounds.countdownAt = dueAt;
  }

  /** Applies a change that is already committed. */
  store(key: string, value: T | undefined): void {
    const slot = this.slots.get(key);
    if (value !== undefined) this.apply(slot ?? this.open(key), value);
    else if (slot) {
      this.apply(slot, undefined);
      this.slots.delete(key);
    }
  }

  ownedBy(processId: string): number {
    return this.owned?.get(processId) ?? 0;
  }

  *entries(): IterableIterator<[string, T]> {
    for (const { key, value } of this.slots.values()) if (value !== undefined) yield [key, value];
  }

  private countOwner(processId: string | undefined, change: number): void {
    if (processId === undefined) return;
    const count = this.ownedBy(processId) + change;
    if (count === 0) this.owned!.delete(processId);
    else this.owned!.set(processId, count);
  }
}
