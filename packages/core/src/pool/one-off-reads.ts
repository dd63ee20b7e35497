import type { Reading } from '../contracts/store.js';
import { Batch } from '../partition/batch.js';
import type { Call } from '../partition/call.js';
import { overlay, type Loaded } from '../partition/snapshot.js';
import type { Snapshot } from '../records/replica.js';
import { checkFormat } from '../store/format.js';
import type { StoreCalls } from '../store/store-calls.js';

/** A partition with more records than this is loaded, since reading only its log is then cheaper. */
const MAX_RECORDS = 32;
const ALL_RECORDS = { kind: 'records' } as const;

/** What one-off reads use of their pool. */
export interface ReadContext {
  readonly calls: StoreCalls;
  readonly prefix: string;
  /** Loads a partition, from this reading if there is one, and runs the calls there. */
  load(key: string, calls: readonly Call[], loaded?: Loaded): void;
}

/**
 * Answers calls to partitions that are not loaded from a copy that is then thrown away. Most such calls only
 * read, often a partition that does not exist, and a replica would cost many times the memory and time.
 */
export class OneOffReads {
  readonly waiting = new Map<string, Call[]>();
  private unsent: string[] = [];

  constructor(private readonly context: ReadContext) {}

  add(key: string, call: Call): void {
    const calls = this.waiting.get(key);
    if (calls) return void calls.push(call);
    this.waiting.set(key, [call]);
    if (this.unsent.push(key) === 1) queueMicrotask(this.sendAll);
  }

  private readonly sendAll = (): void => {
    const keys = this.unsent;
    this.unsent = [];
    for (const key of keys) this.send(key, this.waiting.get(key)!);
  };

  // A call that comes after the request has gone must not get an answer from before it was made.
  private send(key: string, calls: Call[]): void {
    const count = calls.length;
    const name = `${this.context.prefix}/${key}`;
    this.context.calls
      .call((store) => store.read(name, ALL_RECORDS))
      .then((reading) => this.answer(key, name, calls, count, reading))
      .catch((error: unknown) => {
        if (this.waiting.get(key) === calls) this.waiting.delete(key);
        for (const call of calls) call.reject(error);
      });
  }

  private answer(
    key: string,
    name: string,
    calls: Call[],
    count: number,
    { head, records = [], cursor }: Reading,
  ): void {
    const { host } = this.context.calls;
    checkFormat(name, head?.format, host.format);
    const isWhole = cursor === undefined;
    let done = 0;
    if (isWhole && records.length <= MAX_RECORDS) {
      const tx = new Batch(host, key);
      tx.apply(records);
      Object.assign(tx, { head, seq: (head?.seq ?? 0) + 1, open: true });
      tx.now = Math.max(host.client.now(), head?.time ?? 0);
      if (tx.dueBounds.at > tx.now) while (done < count && answerIfRead(tx, calls[done]!)) done++;
      tx.open = false;
    }
    calls.splice(0, done);
    if (done === count && calls.length > 0) return this.send(key, calls);
    this.waiting.delete(key);
    if (calls.length === 0) return;
    const snapshot: Snapshot = new Map();
    overlay(snapshot, records);
    this.context.load(key, calls, isWhole ? { head, snapshot } : undefined);
  }
}

function answerIfRead(tx: Batch, call: Call): boolean {
  call.attempt(tx);
  // Erasing a partition that does not exist changes nothing.
  if (!tx.head && tx.size === 0) tx.journal.drop = false;
  if (tx.isWrite) return false;
  call.answer();
  return true;
}
