import type { Clock } from '@lobby-sdk/core';

/** One timer for many waits of the same length. A timer each would cost more than a join. */
export class Timeouts {
  /** With the time at which each is due. They are added in that order. */
  private readonly waiting = new Map<() => void, number>();
  private isScheduled = false;

  constructor(
    private readonly clock: Clock,
    private readonly ms: number,
  ) {}

  add(onTimeout: () => void): void {
    this.waiting.set(onTimeout, this.clock.now() + this.ms);
    if (!this.isScheduled) this.schedule(this.ms);
  }

  cancel(onTimeout: () => void): void {
    this.waiting.delete(onTimeout);
  }

  private schedule(ms: number): void {
    this.isScheduled = true;
    this.clock.schedule(ms, () => {
      this.isScheduled = false;
      for (const [onTimeout, dueAt] of this.waiting) {
        if (dueAt > this.clock.now()) return this.schedule(dueAt - this.clock.now());
        this.waiting.delete(onTimeout);
        onTimeout();
      }
    });
  }
}
