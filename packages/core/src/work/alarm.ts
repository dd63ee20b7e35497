import type { Batch } from '../partition/batch.js';
import type { Host } from '../partition/host.js';

const RETRY_MS = 500;

export interface Upkeep {
  now(): number;
  runQuietly(command: (tx: Batch) => void): Promise<void>;
}

/** Starts a batch when the next deadline or pulse is due. Every batch begins by running deadlines. */
export class Alarm {
  /** Whether it has gone off and its batch is not settled yet. */
  ringing = false;
  private at = Infinity;
  private cancel: (() => void) | undefined;
  private stopped = false;

  constructor(
    private readonly host: Host,
    private readonly tx: Batch,
    private readonly upkeep: Upkeep,
    /** When a pulse is due, given when the next countdown ends. */
    private readonly pulseAt: (countdownEndsAt: number) => number,
  ) {}

  /** Only ever moves the timer earlier: waking for nothing is cheaper than moving it each commit. */
  set(): void {
    const { horizon } = this.tx;
    if (horizon.at >= this.at && this.pulseAt(horizon.countdownAt) >= this.at) return;
    const at = this.nextDueAt();
    if (at >= this.at || this.stopped) return;
    this.cancel?.();
    this.at = at;
    const delayMs = at - this.upkeep.now();
    if (delayMs > 0) this.cancel = this.host.clock.schedule(delayMs, () => this.ring());
    else {
      // A backlog of deadlines is worked off a batch at a time, with the event loop served between.
      this.at = -Infinity;
      this.ringing = true;
      setImmediate(() => this.ring());
    }
  }

  /** Whether a deadline that is coming by itself is worth staying alive for. */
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

  private ring(): void {
    if (this.nextDueAt() > this.upkeep.now()) return this.reset();
    this.at = -Infinity;
    this.ringing = true;
    this.upkeep
      .runQuietly(() => {})
      .then(
        () => this.reset(),
        () => {
          this.ringing = false;
          if (!this.stopped) this.cancel = this.host.ioClock.schedule(RETRY_MS, () => this.reset());
        },
      );
  }

  private reset(): void {
    this.at = Infinity;
    this.ringing = false;
    this.set();
  }
}
