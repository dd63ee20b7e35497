import type { Change, Listing, Query, Selection, Write, WriteResult } from './collection.js';

/**
 * Keeps two kinds of named sets of records, and knows nothing of rooms or players. A partition has a
 * head and a log of recent commits, so that processes can hold a copy of it. A collection is never
 * copied: its records are looked up by key or by score. No name is used for both.
 *
 * Names, tables and keys are any strings. Values are JSON that nobody changes afterwards, so a
 * store may keep the objects or serialise them. A method that cannot answer rejects; the caller has
 * its own deadline, and sends the identical request again.
 */
export interface Store {
  /** Where the store is, without credentials. Errors quote it. */
  readonly address?: string;
  /** Says that values are never serialised, so that making their JSON shorter would be wasted. */
  readonly keepsObjects?: boolean;
  /** Reads a partition's log or a page of its records. An unknown partition is an empty one. */
  read(partition: string, request: ReadRequest): Promise<Reading>;
  /**
   * If the head's id is `commit.parent`, atomically applies the changes, appends the commit to the
   * log and makes `commit.head` the head. Otherwise changes nothing.
   */
  commit(partition: string, commit: Commit): Promise<CommitResult>;
  /** Answers queries about a collection, all from one instant. An unknown collection is an empty one. */
  select(collection: string, queries: readonly Query[]): Promise<Selection>;
  /** If every record in `write.expect` is as expected, atomically applies the changes. */
  write(collection: string, write: Write): Promise<WriteResult>;
  /** Gives a page of the names that start with `prefix`. One that exists throughout is on some page. */
  list(prefix: string, cursor?: string): Promise<Listing>;
  /**
   * Calls `listener` after a partition's commits or a collection's writes, until the returned function
   * is called. It is only a hint: calls may be late, repeated or lost.
   */
  watch(name: string, listener: StoreListener): () => void;
  /** Releases the store's connections. Stored data stays. */
  close(): Promise<void>;
}

/**
 * Hears that something may have changed. Passing the `commit`, or a write's `changes` with the
 * `score` that each append got, saves the listener a read.
 */
export type StoreListener = (commit?: Commit, changes?: readonly Change[]) => void;

/** Identifies a partition's latest commit. A store keeps it whole, and reads `seq` and `id`. */
export interface Head {
  /** Counts commits from 1. A failover may use a number twice. */
  readonly seq: number;
  /** Unique for ever. */
  readonly id: string;
  /** When the commit was decided, in epoch milliseconds. */
  readonly time: number;
  /** The version of the records' layout. */
  readonly format: number;
  /**
   * Set once a process that sends pulses has committed. Such a process commits regularly while a
   * countdown nears its end, so a long gap between commits at that time means an outage.
   */
  readonly pulses?: true;
}

/** One record. In a commit, one without a `value` is deleted. */
export interface Entry {
  /** The kind of record. */
  readonly table: string;
  /** Unique within the table. */
  readonly key: string;
  /** Any JSON. */
  readonly value?: unknown;
}

/** One step in a partition's history. A store applies all of it or none, and logs it. */
export interface Commit {
  /** The id of the head that it follows; the empty string where there is none. */
  readonly parent: string;
  /** The head that it creates. */
  readonly head: Head;
  /** Writes and deletions, each record at most once. */
  readonly changes: readonly Entry[];
  /** JSON that is kept only in the log, for other processes to hear. */
  readonly events: readonly unknown[];
  /** Who sends it, for stores that give writers turns. The log need not keep it. */
  readonly writer?: string;
  /** Deletes the partition instead, with its head and log. Watchers are told as for any commit. */
  readonly drop?: boolean;
}

/** Asks for the log past a sequence number, or for a page of records. */
export type ReadRequest =
  | { readonly kind: 'log'; readonly afterSeq: number }
  | { readonly kind: 'records'; readonly cursor?: string };

/** A partition at one instant: the head and the commits or records are read atomically. */
export interface Reading {
  /** Absent when the partition does not exist. */
  readonly head?: Head;
  /** The store's clock, in epoch milliseconds. Processes follow it instead of their own. */
  readonly time?: number;
  /**
   * For `log`: the commits past `afterSeq` that the log still holds, oldest first. A store may stop
   * early to bound the reply.
   */
  readonly commits?: readonly Commit[];
  /**
   * For `records`: one page. Across all pages, each record that stays unchanged appears at least
   * once; records that change meanwhile may appear in any state, or not at all.
   */
  readonly records?: readonly Entry[];
  /** For `records`: where the next page starts. Absent on the last. */
  readonly cursor?: string;
}

/** How a commit fared. A refused one carries the log past `commit.head.seq - 1`. */
export interface CommitResult extends Pick<Reading, 'head' | 'time' | 'commits'> {
  /** Whether this call applied it. If so, `head` and `commits` may be left out. */
  readonly committed: boolean;
  /**
   * Optional fairness. A store that queues refused writers says how many are ahead of this one, and
   * may refuse others until it has had its turn. The writer tries again after that many commits or
   * 200 ms without one, and then always commits, if need be without changes. A store may
   * also queue a writer whose commit it took, to spare it a refusal of the next.
   */
  readonly ahead?: number;
}
