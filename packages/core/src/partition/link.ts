import { LobbyError, messageOf } from '../contracts/error.js';
import type { Commit, CommitResult, Reading, ReadRequest } from '../contracts/store.js';
import type { Host } from './host.js';
import { packCommit } from './packing.js';

const CHECKS_PER_TIMEOUT = 20;
const CHECKS_PER_RESEND = 8;
const CHECKS_UNTIL_OUTAGE = 3;
const LONGEST_RETRY_MS = 200;

type Reply = Reading & Partial<CommitResult>;

interface Request {
  readonly body: Commit | ReadRequest;
  readonly startedAt: number;
  readonly resolve: (reply: Reply) => void;
  readonly reject: (error: LobbyError) => void;
  sends: number;
  checks: number;
  failure: unknown;
}

/** One partition's line to its store: one request at a time, sent again until its deadline. */
export class StoreLink {
  /** Whether the last request went out more than once, so that a copy may have landed unheard. */
  resent = false;
  /** Counts replies, for the poller to see that it is not needed. */
  replies = 0;
  /** When the store began to fail, until that is on record. `-Infinity` if it never answered. */
  outageSince: number | undefined;
  /** Whether the store is failing to answer now. */
  troubled = false;
  /** Whether the store keeps a time of its own, which one in this process has no need to. */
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
    return this.request(request);
  }

  commit(commit: Commit): Promise<CommitResult> {
    const { packings, store } = this.host;
    const body = packings && !store.keepsObjects ? packCommit(packings, commit) : commit;
    return this.request(body) as Promise<CommitResult>;
  }

  close(): void {
    this.stopChecks?.();
  }

  private request(body: Commit | ReadRequest): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const startedAt = this.latestTime;
      this.current = { body, startedAt, resolve, reject, sends: 0, checks: 0, failure: undefined };
      this.send(this.current);
      // One slow timer watches all requests: a timer each would cost more than a join.
      if (!this.stopChecks) this.scheduleCheck();
    });
  }

  private send(request: Request): void {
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
    this.troubled = false;
    this.replies++;
    const time = reply?.time;
    this.hasStoreTime = time !== undefined;
    this.isRemote = time !== undefined && this.host.followsStoreTime;
    if (time !== undefined && sentAt !== undefined) {
      // The store read its clock between our sending and hearing; stay inside that range.
      const least = Math.floor(time) - this.host.clock.now();
      this.clockOffset = Math.max(least, Math.min(this.clockOffset, Math.ceil(time) - sentAt));
    }
    request.resolve(reply);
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
      if (request === this.current && request.sends === sends) this.send(request);
    });
  }

  // Checks are counted, not timed, so a process that was paused does not blame the store.
  private scheduleCheck(): void {
    this.stopChecks = this.host.ioClock.schedule(this.host.timeoutMs / CHECKS_PER_TIMEOUT, () => {
      this.stopChecks = undefined;
      const request = this.current;
      if (!request) return;
      this.scheduleCheck();
      if (++request.checks === CHECKS_UNTIL_OUTAGE) this.noteTrouble(request);
      if (request.checks === CHECKS_PER_TIMEOUT) this.giveUp(request, this.unanswered(request));
      else if (request.checks % CHECKS_PER_RESEND === 0) this.send(request);
    });
  }

  private noteTrouble(request: Request): void {
    this.troubled = true;
    this.outageSince ??= request.startedAt;
  }

  private giveUp(request: Request, error: LobbyError): void {
    this.current = undefined;
    this.noteTrouble(request);
    request.reject(error);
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
