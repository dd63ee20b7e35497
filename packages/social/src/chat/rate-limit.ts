import { LobbyError, quote, type Clock } from '@lobby-sdk/core';

/** A token bucket for each player, kept as the time at which it is full again. */
export class RateLimit {
  // Two generations: whoever sent nothing for a whole period has a full bucket, and needs no entry.
  private recent = new Map<string, number>();
  private old = new Map<string, number>();
  private readonly startedAt: number;
  private stopTimer: (() => void) | undefined;

  constructor(
    private readonly limit: { readonly messages: number; readonly perMs: number },
    private readonly clock: Clock,
  ) {
    this.startedAt = clock.now();
  }

  take(playerId: string): void {
    const { messages, perMs } = this.limit;
    // Time is scaled by the number of messages, so that no rounding costs anyone their last one.
    const now = (this.clock.now() - this.startedAt) * messages;
    const before = this.recent.get(playerId) ?? this.old.get(playerId) ?? now;
    const fullAt = Math.max(before, now) + perMs;
    const retryAfterMs = Math.ceil((fullAt - now) / messages - perMs);
    if (retryAfterMs > 0) {
      const message = `${quote(playerId)} may send ${messages} messages per ${perMs} ms. Try again in ${retryAfterMs} ms.`;
      throw new LobbyError('RATE_LIMITED', message, { details: { retryAfterMs } });
    }
    this.recent.set(playerId, fullAt);
    if (!this.stopTimer) this.turnLater();
  }

  close(): void {
    this.stopTimer?.();
  }

  private turnLater(): void {
    this.stopTimer = this.clock.schedule(this.limit.perMs, () => {
      this.stopTimer = undefined;
      this.old = this.recent;
      this.recent = new Map();
      if (this.old.size > 0) this.turnLater();
    });
  }
}
