import type { Clock } from '@lobby-sdk/core';

const TICKS = 20;

/**
 * One timer for many waits of the same length, since a timer each would cost more than a join. It counts ticks instead of
 * elapsed time, so a process that was paused does not wake to find every wait over.
 */
export class Timeouts {
  /** With the tick at which each is due. They are added in that order. */
  private readonly waiting = new Map<() => void, number>();
  private ticks = 0;
  private isTicking = false;

  constructor(
    private readonly clock: Clock,
    private readonly ms: number,
  ) {}

  add(onTimeout: () => void): void {
    this.waiting.set(onTimeout, this.ticks + TICKS);
    if (!this.isTicking) this.tickLater();
  }

  cancel(onTimeout: () => void): void {
    this.waiting.delete(onTimeout);
  }

  private tickLater(): void {
    this.isTicking = true;
    this.clock.schedule(this.ms / TICKS, () => {
      this.ticks++;
      for (const [onTimeout, dueAt] of this.waiting) {
        if (dueAt > this.ticks) return this.tickLater();
        this.waiting.delete(onTimeout);
        onTimeout();
      }
      this.isTicking = false;
    });
  }
}
