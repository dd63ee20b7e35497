import {
  LobbyError,
  type Clock,
  type Commit,
  type CommitResult,
  type Entry,
  type Listing,
  type Query,
  type Reading,
  type ReadRequest,
  type Selection,
  type Store,
  type StoreListener,
  type Write,
  type WriteResult,
} from '../../../index.js';
import { allRecords, applyChanges, recordId } from '../store-suite/records.js';
import type { Dice } from './dice.js';

const MAX_REWIND = 5;
const MAX_SHORT_PAGE = 8;
const REWIND_ID = 'rewind';
export const MAX_SKEW_MS = 2000;

/** The latest commits of a partition, and the state that they started from. */
interface History {
  readonly records: Map<string, Entry>;
  base: Commit | undefined;
  readonly recent: Commit[];
}

/** The faults that happen inside the store, and so are the same for every view. */
export class FaultyServer {
  outage: { readonly kind: 'down' | 'full'; readonly until: number } | undefined;
  private readonly histories = new Map<string, History>();
  /** For each partition, the last sequence number that its log no longer shows. */
  private readonly trimmed = new Map<string, number>();
  private skewMs = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly dice: Dice,
    private readonly clock: Clock,
  ) {}

  read(name: string, request: ReadRequest): Promise<Reading> {
    return this.inTurn(async () => {
      this.requireUp(false);
      if (request.kind === 'records') return this.distort(name, await this.page(name, request));
      return this.distort(name, await this.store.read(name, request));
    });
  }

  commit(name: string, commit: Commit): Promise<CommitResult> {
    return this.inTurn(async () => {
      this.requireUp(true);
      const result = await this.store.commit(name, commit);
      if (result.committed) {
        this.remember(name, commit);
        if (this.dice.strikes('trimmedLogs')) this.trim(name, commit.head.seq - this.dice.upTo(2));
        if (this.dice.strikes('rewinds')) await this.rewind(name);
      }
      return this.distort(name, result);
    });
  }

  select(name: string, queries: readonly Query[]): Promise<Selection> {
    return this.inTurn(async () => {
      this.requireUp(false);
      return this.skew(await this.store.select(name, queries));
    });
  }

  write(name: string, write: Write): Promise<WriteResult> {
    return this.inTurn(async () => {
      this.requireUp(true);
      return this.skew(await this.store.write(name, write));
    });
  }

  list(prefix: string, cursor: string | undefined): Promise<Listing> {
    return this.inTurn(async () => {
      this.requireUp(false);
      return this.store.list(prefix, cursor);
    });
  }

  watch(name: string, listener: StoreListener): () => void {
    return this.store.watch(name, (commit, changes) => {
      const isRebuilding =
        commit?.head.id === REWIND_ID || (commit?.parent === '' && commit.head.seq > 1);
      if (!isRebuilding) listener(commit, changes);
    });
  }

  private requireUp(isWrite: boolean): void {
    if (!this.outage || this.outage.until <= this.clock.now()) return;
    if (this.outage.kind === 'down') throw new Error('faultyStore is down');
    if (isWrite)
      throw new LobbyError('STORE_FULL', 'faultyStore is full. Wait for its outage to end.');
  }

  // One call at a time, so that nobody sees a rewind half done.
  private inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(call);
    this.queue = result.catch(() => {});
    return result;
  }

  private distort<Reply extends Reading>(name: string, reply: Reply): Reply {
    const { dice } = this;
    const skewed = this.skew(reply);
    const trimmed = this.trimmed.get(name) ?? 0;
    let commits = reply.commits?.filter(({ head }) => head.seq > trimmed);
    if (commits && commits.length > 1 && dice.strikes('shortReads')) commits = commits.slice(0, 1);
    return { ...skewed, commits };
  }

  private skew<Reply extends { readonly time?: number }>(reply: Reply): Reply {
    const { dice } = this;
    if (dice.strikes('skewedClocks')) this.skewMs = dice.upTo(2 * MAX_SKEW_MS) - MAX_SKEW_MS;
    return { ...reply, time: reply.time && reply.time + this.skewMs };
  }

  // Pages are cut from the records in order, so a cursor stays good whatever changes meanwhile.
  private async page(name: string, { cursor = '' }: { cursor?: string }): Promise<Reading> {
    const { records, ...reading } = await allRecords(this.store, name);
    const rest = records.filter((record) => recordId(record) > cursor);
    const size = 1 + this.dice.upTo(MAX_SHORT_PAGE);
    if (rest.length <= size || !this.dice.strikes('shortReads'))
      return { ...reading, records: rest };
    return { ...reading, records: rest.slice(0, size), cursor: recordId(rest[size - 1]!) };
  }

  private trim(name: string, seq: number): void {
    this.trimmed.set(name, Math.max(seq, this.trimmed.get(name) ?? 0));
  }

  private remember(name: string, commit: Commit): void {
    if (commit.parent === '' || commit.drop) {
      this.trimmed.delete(name);
      this.histories.delete(name);
      if (commit.drop || !this.dice.faults.includes('rewinds')) return;
      this.histories.set(name, { records: new Map(), base: undefined, recent: [] });
    }
    const history = this.histories.get(name);
    if (!history) return;
    // Somebody wrote past this wrapper, so there is no true past to go back to.
    if (((history.recent.at(-1) ?? history.base)?.head.id ?? '') !== commit.parent) {
      return void this.histories.delete(name);
    }
    if (history.recent.push(commit) <= 2 * MAX_REWIND) return;
    history.base = history.recent.shift()!;
    applyChanges(history.records, history.base.changes);
  }

  /** Stores cannot go back, so the partition is dropped and built again up to an earlier commit. */
  private async rewind(name: string): Promise<void> {
    const history = this.histories.get(name);
    if (!history) return;
    const { records, base, recent } = history;
    const { head } = recent.splice(-1 - this.dice.upTo(MAX_REWIND - 1)).at(-1)!;
    const dropping = { ...head, seq: head.seq + 1, id: REWIND_ID };
    const replay: Commit[] = [
      { parent: head.id, head: dropping, changes: [], events: [], drop: true },
      ...(base
        ? [{ parent: '', head: base.head, changes: [...records.values()], events: [] }]
        : []),
      ...recent,
    ];
    for (const commit of replay) await this.store.commit(name, { ...commit, writer: undefined });
    this.trimmed.set(name, base?.head.seq ?? 0);
  }
}
