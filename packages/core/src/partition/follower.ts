import type { Commit, Head, Reading } from '../contracts/store.js';
import type { Replica } from '../records/replica.js';
import { checkFormat } from '../store/format.js';
import type { Codec } from './codec.js';
import type { Host } from './host.js';
import type { PartitionClient } from './partition-client.js';
import { idOf, isPast, pathFrom, readWhole, type Loaded } from './snapshot.js';

const MAX_HINTS = 1000;

/**
 * Why a process reloaded instead of hearing every event: it fell `behind` the log, or the store was
 * `rewound` and lost commits that this process had seen.
 */
export type ResyncReason = 'behind' | 'rewound';

export interface FollowerListener {
  /** The replica holds exactly this commit's state. */
  committed(commit: Commit): void;
  /** The replica was replaced; `reason` is absent the first time. */
  loaded(reason: ResyncReason | undefined): void;
  /** The store may have commits that the replica lacks. */
  wake(): void;
}

/** Keeps a replica level with what other processes commit. Called only between batches. */
export class Follower {
  head: Head | undefined;
  loaded = false;
  /** Whether the replica may be behind, so that the store's log must be read. */
  stale = false;
  /** The commit that this process is sending. The store's notification of it is ignored. */
  sending: Commit | undefined;
  private hints: Commit[] = [];
  private stopWatching: (() => void) | undefined;
  private stopPolling: (() => void) | undefined;

  constructor(
    private readonly host: Host,
    private readonly name: string,
    private readonly client: PartitionClient,
    private readonly replica: Replica,
    private readonly codec: Codec,
    private readonly listener: FollowerListener,
  ) {}

  get seq(): number {
    return this.head?.seq ?? 0;
  }

  get isWatching(): boolean {
    return this.stopWatching !== undefined;
  }

  get hasHints(): boolean {
    return this.hints.length > 0;
  }

  watch(): void {
    if (this.stopWatching) return;
    this.stopWatching = this.host.store.watch(this.name, (commit) => this.receive(commit));
    this.poll();
    this.receive(undefined);
  }

  unwatch(): void {
    this.stopWatching?.();
    this.stopPolling?.();
    this.stopWatching = undefined;
  }

  applyHints(): void {
    const { hints } = this;
    this.hints = [];
    for (const commit of hints) {
      if (this.loaded && commit.parent === idOf(this.head)) this.apply(commit);
      else if (!isPast(commit.head, this.head)) this.stale = true;
    }
  }

  /** Catches up with where the store was when this was called. */
  async sync(): Promise<void> {
    this.stale = false;
    if (!this.loaded) return this.load(undefined);
    return this.advance(await this.client.read({ kind: 'log', afterSeq: this.seq }));
  }

  /** Catches up with a reading of the log, from its commits if they allow that. */
  async advance(first: Reading): Promise<void> {
    const target = first.head?.seq ?? 0;
    for (let reading = first; ;) {
      const commits = pathFrom(this.head, reading);
      if (!commits) return this.load(this.diagnose(reading));
      for (const commit of commits) this.apply(commit);
      if (commits.length === 0 || this.seq >= target) return;
      reading = await this.client.read({ kind: 'log', afterSeq: this.seq });
    }
  }

  /** Takes a whole reading of the partition as its replica. */
  adopt({ head, snapshot }: Loaded, reason?: ResyncReason): void {
    checkFormat(this.name, head?.format, this.host.format);
    this.codec.decodeSnapshot(snapshot);
    this.replica.replace(snapshot);
    this.head = head;
    this.loaded = true;
    this.listener.loaded(reason);
  }

  private receive(commit: Commit | undefined): void {
    if (commit && (commit.head.id === this.sending?.head.id || isPast(commit.head, this.head)))
      return;
    if (commit && this.hints.length < MAX_HINTS) this.hints.push(commit);
    else this.stale = true;
    this.listener.wake();
  }

  private poll(): void {
    const { replies } = this.client;
    this.stopPolling = this.host.ioClock.schedule(this.host.pollMs, () => {
      this.poll();
      if (this.client.replies === replies) this.receive(undefined);
    });
  }

  private diagnose({ head, commits }: Reading): ResyncReason {
    const diverged = (head?.seq ?? 0) <= this.seq || commits?.[0]?.head.seq === this.seq + 1;
    return diverged ? 'rewound' : 'behind';
  }

  private apply(stored: Commit): void {
    checkFormat(this.name, stored.head.format, this.host.format);
    const commit = this.codec.apply(stored);
    this.head = commit.drop ? undefined : commit.head;
    this.listener.committed(commit);
  }

  private async load(reason: ResyncReason | undefined): Promise<void> {
    this.adopt(await readWhole(this.name, this.client), reason);
  }
}
