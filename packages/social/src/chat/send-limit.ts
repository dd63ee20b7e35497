import { systemClock, type Clock } from '@lobby-sdk/core';
import { quote, RateLimit, rateLimited } from '@lobby-sdk/core/internal';

/** How many messages each player may still send, shared with other processes through their profile. */
export class SendLimit {
  private readonly limit: RateLimit;
  private readonly wording: string;

  constructor(
    { messages, perMs }: { messages: number; perMs: number },
    private readonly addDebt: (playerId: string, ms: number) => Promise<number>,
    clock: Clock = systemClock,
  ) {
    this.limit = new RateLimit({ burst: messages, perSecond: (messages * 1000) / perMs }, clock);
    this.wording = `may send ${messages} messages per ${perMs} ms`;
  }

  take(playerId: string): void {
    const waitMs = this.limit.take(playerId, (ms) => this.addDebt(playerId, ms));
    if (waitMs > 0) throw rateLimited(`${quote(playerId)} ${this.wording}`, waitMs);
  }

  load(playerId: string, debtMs: number): void {
    this.limit.load(playerId, debtMs);
  }

  save(playerId: string): void {
    void this.limit.save(playerId, (ms) => this.addDebt(playerId, ms));
  }

  forget(playerId: string): void {
    this.limit.forget(playerId);
  }

  close(): void {
    this.limit.close();
  }
}
