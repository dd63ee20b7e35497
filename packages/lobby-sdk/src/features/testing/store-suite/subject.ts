import { ok } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Commit, CommitResult, Entry, Head, Store } from '../../../index.js';
import type { CollectionSubject } from './collection-subject.js';
import { allRecords, applyChanges, inOrder } from './records.js';
import { same } from './same.js';

/** A commit as the contract defines it, without what a store may add or leave out. */
export function essenceOf({ parent, head, changes, events }: Commit): object {
  const entries = changes.map(({ table, key, value }) => ({ table, key, value }));
  return { parent, head: { ...head }, changes: entries, events };
}

/** A partition under test, and what it should hold. */
export class Subject {
  head: Head | undefined;
  readonly log: Commit[] = [];
  private readonly records = new Map<string, Entry>();

  constructor(
    readonly store: Store,
    readonly name: string,
  ) {}

  /** Makes the commit that would come next, without sending it. */
  draft(changes: readonly Entry[] = [], rest: Partial<Commit> = {}): Commit {
    const seq = (this.head?.seq ?? 0) + 1;
    const head = { seq, id: randomUUID(), time: Date.UTC(2030, 0) + seq, format: 3 };
    return { parent: this.head?.id ?? '', head, changes, events: [], ...rest };
  }

  /** Sends a commit, and expects it from now on if the store says that it took it. */
  async offer(commit: Commit, store = this.store): Promise<CommitResult> {
    const result = await store.commit(this.name, commit);
    if (!result.committed) return result;
    this.head = commit.drop ? undefined : commit.head;
    this.log.push(commit);
    applyChanges(this.records, commit.changes);
    if (commit.drop) {
      this.log.length = 0;
      this.records.clear();
    }
    return result;
  }

  async write(changes: readonly Entry[] = [], rest: Partial<Commit> = {}): Promise<Commit> {
    const commit = this.draft(changes, rest);
    const { committed } = await this.offer(commit);
    ok(committed, `in ${JSON.stringify(this.name)}, a commit that follows the head was refused`);
    return commit;
  }

  /** Expects exactly the head and records that the accepted commits lead to. */
  async verify(store = this.store): Promise<void> {
    const { head, records } = await allRecords(store, this.name);
    same(head && { ...head }, this.head);
    same(records, inOrder(this.records));
  }

  /** Expects the whole log past `afterSeq`, however many reads that takes. */
  async verifyLog(afterSeq: number, store = this.store): Promise<void> {
    let seq = afterSeq;
    do {
      const { head, commits = [] } = await store.read(this.name, { kind: 'log', afterSeq: seq });
      same(head && { ...head }, this.head);
      this.expectLog(commits, seq);
      seq += commits.length;
    } while (seq < this.log.length);
  }

  /** Expects a start of the log past `afterSeq`, and not an empty one if there is more. */
  expectLog(commits: readonly Commit[], afterSeq: number): void {
    const expected = this.log.slice(afterSeq, afterSeq + Math.max(1, commits.length));
    same(commits.map(essenceOf), expected.map(essenceOf));
  }
}

/** What a check is given. */
export interface Bench {
  /** Another process's handle on the same data as the subjects' store. */
  readonly other: Store;
  /** Opens one more such handle. */
  open(): Promise<Store>;
  /** A new partition, whose name ends with `suffix`. */
  subject(suffix?: string): Subject;
  /** A new collection, named in the same way. */
  collection(suffix?: string): CollectionSubject;
  /** Waits a moment. It throws once the check's time is up, which ends any loop. */
  tick(awaited?: string): Promise<void>;
}

export type Checks = Record<string, (bench: Bench) => Promise<void>>;

export const put = (key: string, value: unknown, table = 't'): Entry => ({ table, key, value });
export const remove = (key: string, table = 't'): Entry => ({ table, key });
export const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));
