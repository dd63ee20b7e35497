import type { LobbyError } from '@lobby-sdk/core';
import { RateLimit, rateLimited, type DebtLedger } from '@lobby-sdk/core/internal';
import type { Settings } from '../gateway/options.js';

/** How long requests that are never answered count against a player whose socket has ended. */
const FORGET_MS = 60_000;

/** What each player of one gateway may still ask. None of it starts again with a new socket. */
export class RequestLimits {
  private readonly requests: RateLimit;
  private readonly refusals: RateLimit;
  /** By player, the requests that have yet to be answered. */
  private readonly unanswered = new Map<string, Set<object>>();

  constructor(private readonly settings: Settings) {
    const { limits, clock } = settings;
    const rate = { burst: limits.requestBurst, perSecond: limits.requestsPerSecond };
    this.requests = new RateLimit(rate, clock);
    this.refusals = new RateLimit(rate, clock);
  }

  /** Takes on what the player has used on other gateways. */
  arrive(playerId: string, debtMs: number): void {
    this.requests.load(playerId, debtMs);
  }

  /** Counts a frame, and gives how long the player must wait if it came too soon. */
  take(playerId: string, ledger: DebtLedger): number {
    return this.requests.take(playerId, ledger);
  }

  /** Counts a refusal, and says whether the player goes on regardless. */
  isFlooding(playerId: string): boolean {
    return this.refusals.take(playerId) > 0;
  }

  /** Starts a request, unless too many wait. A slow hook would otherwise let them pile up for ever. */
  begin(playerId: string, request: object): boolean {
    const waiting = this.unanswered.get(playerId) ?? new Set();
    if (waiting.size >= this.settings.limits.requestBurst) return false;
    this.unanswered.set(playerId, waiting.add(request));
    return true;
  }

  end(playerId: string, request: object): void {
    const waiting = this.unanswered.get(playerId);
    if (waiting?.delete(request) && waiting.size === 0) this.unanswered.delete(playerId);
  }

  /** Leaves what the player has used for their next gateway to find. */
  depart(playerId: string, ledger: DebtLedger): Promise<void> {
    const waiting = [...(this.unanswered.get(playerId) ?? [])];
    if (waiting.length > 0) {
      const forget = (): void => waiting.forEach((request) => this.end(playerId, request));
      this.settings.clock.schedule(FORGET_MS, forget);
    }
    return this.requests.save(playerId, ledger);
  }

  /** The error for a request that came too soon, or while too many others wait. */
  refusal(waitMs = 1000 / this.settings.limits.requestsPerSecond): LobbyError {
    const { requestBurst, requestsPerSecond } = this.settings.limits;
    const limit = `a player may have ${requestBurst} requests at once, and ${requestsPerSecond} a second`;
    return rateLimited(limit, Math.ceil(waitMs));
  }

  close(): void {
    this.requests.close();
    this.refusals.close();
  }
}
