import type { Clock } from '../contracts/clock.js';
import { isOutageCode } from '../contracts/error-codes.js';
import { LobbyError, messageOf } from '../contracts/error.js';

/** The pause before background work that failed is tried again. */
export const RETRY_MS = 500;

/** Tries a part's background work again after a failure, until the part is closed. */
export class Retries {
  isClosed = false;

  constructor(
    private readonly clock: Clock,
    readonly onError: (error: LobbyError) => void,
  ) {}

  /** Runs a task in a moment, because it has just failed with `cause`. */
  later(cause: unknown, task: () => void): void {
    if (this.isClosed || (cause as LobbyError | undefined)?.code === 'CLOSED') return;
    this.report(cause);
    this.clock.schedule(RETRY_MS, () => void (this.isClosed || task()));
  }

  /** Resolves after the first attempt. If that failed, others follow in the background. */
  insist(work: () => Promise<unknown>): Promise<void> {
    return work().then(
      () => {},
      (cause: unknown) => this.later(cause, () => void this.insist(work)),
    );
  }

  /** Reports a failure, unless it is the store's, which whoever made the request has reported. */
  report(cause: unknown): void {
    if (cause instanceof LobbyError && isOutageCode(cause.code)) return;
    const message = `background work failed, and will be tried again: ${messageOf(cause)}`;
    this.onError(
      cause instanceof LobbyError ? cause : new LobbyError('JOB_FAILED', message, { cause }),
    );
  }
}
