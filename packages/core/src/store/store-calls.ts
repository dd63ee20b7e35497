import { LobbyError } from '../contracts/error.js';
import type { Store } from '../contracts/store.js';
import type { Host } from '../partition/host.js';
import { KeepAlive } from '../partition/keep-alive.js';
import { Retries } from '../watch/retries.js';
import { Request } from './store-client.js';

/** Makes one-off calls to the store, for work that holds no replica. */
export class StoreCalls {
  readonly retries: Retries;
  isFailing = false;
  private pending = 0;
  private foreground = 0;
  private lastFailure: string | undefined;
  private onProgress: (() => void)[] = [];
  private readonly keepAlive = new KeepAlive(() => this.foreground > 0);
  private readonly leaveClock: (() => void) | undefined;

  constructor(readonly host: Host) {
    this.retries = new Retries(host.ioClock, host.onError);
    this.leaveClock = host.clock.waitFor?.(() =>
      this.pending === 0 || this.isFailing ? undefined : this.progress(),
    );
  }

  /** @param isForeground - Whether somebody waits for it, so that it holds the process open. */
  call<Reply>(
    send: (store: Store) => Promise<Reply>,
    isWrite = false,
    isForeground = true,
  ): Promise<Reply> {
    if (this.retries.isClosed)
      return Promise.reject(new LobbyError('CLOSED', 'this part was closed. Create a new one.'));
    this.pending++;
    if (isForeground && this.foreground++ === 0) this.keepAlive.touch();
    return new Promise((resolve, reject) => {
      this.host.client.send(new OneCall(this, send, isWrite, isForeground, resolve, reject));
    });
  }

  /** Waits for the calls under way, and those that follow from them, and then refuses more. */
  async close(): Promise<void> {
    while (this.foreground > 0 && !this.isFailing) {
      await this.progress();
      await this.host.nextTurn();
    }
    this.retries.isClosed = true;
    this.leaveClock?.();
    this.keepAlive.stop();
  }

  ended(isForeground: boolean, error?: LobbyError): void {
    this.pending--;
    if (isForeground) this.foreground--;
    this.isFailing = error !== undefined;
    const failure = error?.code === 'OUTCOME_UNKNOWN' ? (error.cause as LobbyError) : error;
    // While the store is down every call fails in the same way, so a repeated code is not reported.
    if (failure && failure.code !== this.lastFailure && !this.retries.isClosed)
      this.host.onError(failure);
    this.lastFailure = failure?.code;
    this.progressed();
  }

  progressed(): void {
    if (this.onProgress.length > 0) for (const resolve of this.onProgress.splice(0)) resolve();
  }

  private progress(): Promise<void> {
    return new Promise((resolve) => this.onProgress.push(resolve));
  }
}

class OneCall<Reply> extends Request<Reply> {
  constructor(
    private readonly calls: StoreCalls,
    readonly send: (store: Store) => Promise<Reply>,
    readonly isWrite: boolean,
    private readonly isForeground: boolean,
    private readonly onReply: (reply: Reply) => void,
    private readonly onFailure: (error: LobbyError) => void,
  ) {
    super();
  }

  resolve(reply: Reply): void {
    this.onReply(reply);
    this.calls.ended(this.isForeground);
  }

  reject(error: LobbyError): void {
    this.onFailure(error);
    this.calls.ended(this.isForeground, error);
  }

  overdue(): void {
    this.calls.isFailing = true;
    this.calls.progressed();
  }
}
