import type { LobbyError } from '../contracts/error.js';
import type { Commit, CommitResult, Reading, ReadRequest, Store } from '../contracts/store.js';
import { Request, type StoreClient } from '../store/store-client.js';

type Reply = Reading & Partial<CommitResult>;

/** Hears how a request ended, once. */
export interface ReplyListener {
  resolve(reply: Reply): void;
  reject(error: LobbyError): void;
}

/** Sends one partition's requests, one at a time, and remembers how the store has been answering them. */
export class PartitionClient {
  /**
   * Whether the last request was sent more than once. If so, the store may have applied a copy
   * whose reply was lost.
   */
  resent = false;
  /** Counts replies. The follower skips a poll if there was one since its last. */
  replies = 0;
  /**
   * When the store began to fail; `-Infinity` if it has never answered. It is cleared once the
   * outage has been stored.
   */
  outageSince: number | undefined;
  /** Whether the store is failing to answer now. */
  isFailing = false;
  private latestTime = -Infinity;

  constructor(
    private readonly client: StoreClient,
    readonly name: string,
  ) {}

  get isRemote(): boolean {
    return this.client.isRemote;
  }

  /** The store's time, but never before `floor` or its last value. */
  now(floor = -Infinity): number {
    this.latestTime = Math.max(this.latestTime, floor, this.client.now());
    return this.latestTime;
  }

  read(request: ReadRequest): Promise<Reading> {
    if (this.replies > 0) this.now();
    return new Promise((resolve, reject) => this.send(request, { resolve, reject }));
  }

  commit(commit: Commit): Promise<CommitResult> {
    return new Promise<Reply>((resolve, reject) =>
      this.send(commit, { resolve, reject }),
    ) as Promise<CommitResult>;
  }

  /** Like `read` and `commit`, without the cost of a promise. */
  send(body: Commit | ReadRequest, listener: ReplyListener): void {
    this.client.send(new PartitionRequest(this, body, this.latestTime, listener));
  }
}

class PartitionRequest extends Request<Reply> {
  constructor(
    private readonly partition: PartitionClient,
    private readonly body: Commit | ReadRequest,
    private readonly startedAt: number,
    private readonly listener: ReplyListener,
  ) {
    super();
  }

  get isWrite(): boolean {
    return !('kind' in this.body);
  }

  send(store: Store): Promise<Reply> {
    const { body, partition } = this;
    return 'kind' in body ? store.read(partition.name, body) : store.commit(partition.name, body);
  }

  resolve(reply: Reply): void {
    const { partition } = this;
    partition.resent = this.sends > 1;
    partition.isFailing = false;
    partition.replies++;
    this.listener.resolve(reply);
  }

  reject(error: LobbyError): void {
    this.listener.reject(error);
  }

  overdue(): void {
    this.partition.isFailing = true;
    this.partition.outageSince ??= this.startedAt;
  }
}
