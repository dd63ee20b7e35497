import type { Retries } from './retries.js';

const NOW = Promise.resolve();
const ignore = (): void => {};

/**
 * Reads something again whenever it may have changed. One reading runs at a time, all wakes during it
 * share the next, and one that fails is tried again.
 */
export abstract class ReadLoop {
  protected isStopped = false;
  private current: Promise<void> | undefined;
  private next: Promise<void> | undefined;
  private isRetryDue = false;

  constructor(protected readonly retries: Retries) {}

  protected abstract read(): Promise<void>;

  /** Whether a reading is under way or wanted. */
  get isReading(): boolean {
    return this.current !== undefined || this.next !== undefined;
  }

  /** Settles as a reading does that begins after this call. */
  refresh(): Promise<void> {
    if (this.next) return this.next;
    const start = (): Promise<void> | undefined => this.start();
    this.next = (this.current ?? NOW).then(start, start);
    this.next.catch(ignore);
    return this.next;
  }

  wake(): void {
    void this.refresh();
  }

  /** Resolves once the readings that have been asked for are over. */
  async settled(): Promise<void> {
    await (this.next ?? this.current)?.catch(ignore);
  }

  stop(): void {
    this.isStopped = true;
  }

  private start(): Promise<void> | undefined {
    this.next = undefined;
    if (this.isStopped || this.retries.isClosed) return undefined;
    return (this.current = this.read().then(
      () => void (this.current = undefined),
      (cause: unknown) => {
        this.current = undefined;
        this.retry(cause);
        throw cause;
      },
    ));
  }

  private retry(cause: unknown): void {
    if (this.isRetryDue || this.isStopped) return;
    this.isRetryDue = true;
    this.retries.later(cause, () => {
      this.isRetryDue = false;
      this.wake();
    });
  }
}
