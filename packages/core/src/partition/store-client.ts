import { LobbyError, messageOf } from '../contracts/error.js';
import type { Commit, CommitResult, Reading, ReadRequest } from '../contracts/store.js';
import type { Host } from './host.js';

const CHECKS_PER_TIMEOUT = 20;
const CHECKS_PER_RESEND = 8;
const CHECKS_UNTIL_OUTAGE = 3;
const LONGEST_RETRY_MS = 200;

type Reply = Reading & Partial<CommitResult>;

/** Hears how a request ended, once. */
export interface ReplyListener {
  resolve(reply: Reply): void;
  reject(error: LobbyError): void;
}

interface Request {
  readonly body: Commit | ReadRequest;
  readonly startedAt: number;
  readonly listener: ReplyListener;
  sends: number;
  checks: number;
  failure: unknown;
}

/**
 * Sends one partition's requests to its store, one at a time, and retries each until it times out.
 */
export class StoreClient {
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
  /**
   * Whether the store is taken to be across a network. The sign is that its replies carry a time,
   * which a store in this process has no need to give. Always false with an injected clock.
   */
  isRemote = false;
  private current: Request | undefined;
  private stopChecks: (() => void) | undefined;
  private clockOffset = 0;
  private hasStoreTime = true;
  private latestTime = -Infinity;

  constructor(
    private readonly host: Host,
    private readonly name: string,
  ) {}

  /** The store's time plus what has elapsed here since, and never before `floor` or its last value. */
  now(floor = -Infinity): number {
    this.latestTime = Math.max(this.latestTime, floor, this.host.clock.now() + this.clockOffset);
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

  close(): void {
    this.stopChecks?.();
  }

  /** Like `read` and `commit`, without the cost of a promise. */
  send(body: Commit | ReadRequest, listener: ReplyListener): void {
    const startedAt = this.latestTime;
    this.current = { body, startedAt, listener, sends: 0, checks: 0, failure: undefined };
    this.transmit(this.current);
    // One slow timer watches all requests: a timer each would cost more than a join.
    if (!this.stopChecks) this.scheduleCheck();
  }

  private transmit(request: Request): void {
    const { store, clock, followsStoreTime } = this.host;
    const { body } = request;
    const sentAt = followsStoreTime && this.hasStoreTime ? clock.now() : undefined;
    request.sends++;
    try {
      const reply = 'kind' in body ? store.read(this.name, body) : store.commit(this.name, body);
      reply.then(
        (answer) => this.answered(request, answer, sentAt),
        (error) => this.failed(request, error),
      );
    } catch (error) {
      this.failed(request, error);
    }
  }

  private answered(request: Request, reply: Reply, sentAt: number | undefined): void {
    if (request !== this.current) return;
    this.current = undefined;
    this.resent = request.sends > 1;
    this.isFailing = false;
    this.replies++;
    const time = reply?.time;
    this.hasStoreTime = time !== undefined;
    this.isRemote = time !== undefined && this.host.followsStoreTime;
    if (time !== undefined && sentAt !== undefined) {
      // The store read its clock at some point between our request and its reply, which bounds the
      // offset. The offset moves only as far as it must to stay within those bounds.
      const least = Math.floor(time) - this.host.clock.now();
      this.clockOffset = Math.max(least, Math.min(this.clockOffset, Math.ceil(time) - sentAt));
    }
    request.listener.resolve(reply);
  }

  private failed(request: Request, error: unknown): void {
    if (request !== this.current) return;
    request.failure = error;
    if (error instanceof LobbyError && error.code !== 'STORE_UNAVAILABLE') {
      const isCertain = request.sends === 1 || 'kind' in request.body;
      return this.giveUp(request, isCertain ? error : this.unanswered(request));
    }
    const { sends } = request;
    this.host.ioClock.schedule(Math.min(2 ** sends, LONGEST_RETRY_MS), () => {
      if (request === this.current && request.sends === sends) this.transmit(request);
    });
  }

  // The timeout counts checks instead of elapsed time. Otherwise a process that had been paused
  // would wake to find the time gone, and report a healthy store as unavailable.
  private scheduleCheck(): void {
    this.stopChecks = this.host.ioClock.schedule(this.host.timeoutMs / CHECKS_PER_TIMEOUT, () => {
      this.stopChecks = undefined;
      const request = this.current;
      if (!request) return;
      this.scheduleCheck();
      if (++request.checks === CHECKS_UNTIL_OUTAGE) this.noteFailure(request);
      if (request.checks === CHECKS_PER_TIMEOUT) this.giveUp(request, this.unanswered(request));
      else if (request.checks % CHECKS_PER_RESEND === 0) this.transmit(request);
    });
  }

  private noteFailure(request: Request): void {
    this.isFailing = true;
    this.outageSince ??= request.startedAt;
  }

  private giveUp(request: Request, error: LobbyError): void {
    this.current = undefined;
    this.noteFailure(request);
    request.listener.reject(error);
  }

  private unanswered({ body, failure }: Request): LobbyError {
    const { store, timeoutMs } = this.host;
    const where = store.address === undefined ? 'the store' : `the store at ${store.address}`;
    const why = failure === undefined ? '' : ` (${messageOf(failure)})`;
    const cause = new LobbyError(
      'STORE_UNAVAILABLE',
      `${where} gave no answer within ${timeoutMs} ms${why}. Check that it is running and reachable, then try again.`,
      { cause: failure },
    );
    return 'kind' in body ? cause : outcomeUnknown(`${where} did not confirm it${why}`, cause);
  }
}

export function outcomeUnknown(reason: string, cause?: LobbyError): LobbyError {
  return new LobbyError(
    'OUTCOME_UNKNOWN',
    `the call may have been applied, but ${reason}. It is safe to repeat.`,
    { cause },
  );
}
