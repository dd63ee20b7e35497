import type { Batch } from '../partition/batch.js';
import type { Host } from '../partition/host.js';
import { RETRY_MS } from '../watch/retries.js';

/** How timers and workers run commands on their partition. */
export interface BackgroundCommands {
  now(): number;
  runInBackground(command: (tx: Batch) => void): Promise<void>;
}

/** Starts a batch when the next deadline or pulse is due. Every batch begins by running deadlines. */
export class DeadlineTimer {
  /** Whether it has fired and its batch is not done yet. */
  isFiring = false;
  private at = Infinity;
  private cancel: (() => void) | undefined;
  private stopped = false;

  constructor(
    private readonly host: Host,
    private readonly tx: Batch,
    private readonly commands: BackgroundCommands,
    /** When a pulse is due, given when the next countdown ends. */
    private readonly pulseAt: (countdownEndsAt: number) => number,
  ) {}

  /** Only ever moves the timer earlier: waking for nothing is cheaper than moving it each commit. */
  set(): void {
    const { dueBounds } = this.tx;
    if (dueBounds.at >= this.at && this.pulseAt(dueBounds.countdownAt) >= this.at) return;
    const at = this.nextDueAt();
    if (at >= this.at || this.stopped) return;
    this.cancel?.();
    this.at = at;
    const delayMs = at - this.commands.now();
    if (delayMs > 0) this.cancel = this.host.clock.schedule(delayMs, () => this.fire());
    else {
      // A backlog of deadlines is worked off a batch at a time, with the event loop served between.
      this.at = -Infinity;
      this.isFiring = true;
      setImmediate(() => this.fire());
    }
  }

  /** Whether the process should stay open for an upcoming deadline. See `Deadline.holdsProcess`. */
  get isAwaited(): boolean {
    if (this.stopped || !this.host.background || !this.host.followsStoreTime) return false;
    return this.tx.all.some(
      ({ table, due: { first } }) => first && table.deadline!.holdsProcess?.(first.value),
    );
  }

  stop(): void {
    this.stopped = true;
    this.cancel?.();
  }

  // A process without background work still has to renew its own lease.
  private nextDueAt(): number {
    const { background, leases, processId } = this.host;
    if (background) return Math.min(this.tx.nextDueAt, this.pulseAt(this.tx.nextCountdownAt));
    const lease = this.tx.get(leases, processId);
    return (lease && leases.deadline!.dueAt(lease, processId)) ?? Infinity;
  }

  private fire(): void {
    if (this.nextDueAt() > this.commands.now()) return this.reset();
    this.at = -Infinity;
    this.isFiring = true;
    this.commands
      .runInBackground(() => {})
      .then(
        () => this.reset(),
        () => {
          this.isFiring = false;
          if (!this.stopped) this.cancel = this.host.ioClock.schedule(RETRY_MS, () => this.reset());
        },
      );
  }

  private reset(): void {
    this.at = Infinity;
    this.isFiring = false;
    this.set();
  }
}
