import { queuedMs, type Commit, type Ticket } from '@lobby-sdk/core';
import type { LobbyEvent } from '../../model/stored-events.js';
import { meanRating } from '../../model/tickets/ticket.js';
import type { LobbyRuntime } from '../runtime.js';

const SAMPLES = 2048;
const NEIGHBOURS = 32;
const RATING_PER_PARTY_MEMBER = 200;

interface Sample {
  readonly rating: number;
  readonly size: number;
  readonly waitMs: number;
}

/** How long the tickets that were lately seated had waited, as this process heard it. */
export class RecentWaits {
  private readonly byMode = new Map<string, { samples: Sample[]; next: number }>();

  constructor({ partition, lobby }: LobbyRuntime) {
    for (const name of lobby.settings.modes.keys()) this.byMode.set(name, { samples: [], next: 0 });
    partition.subscribe({ onCommit: (commit) => this.hear(commit) });
  }

  /** The median remaining wait of the most similar tickets that waited at least as long. */
  estimate(mode: string, ticket: Ticket, waitedMs: number): number | undefined {
    const rating = meanRating(ticket);
    const size = ticket.players.length;
    // Kept in order and short, so most samples cost one comparison.
    const nearest: { distance: number; waitMs: number }[] = [];
    for (const { rating: other, size: otherSize, waitMs } of this.byMode.get(mode)?.samples ?? []) {
      const distance =
        Math.abs(other - rating) + RATING_PER_PARTY_MEMBER * Math.abs(otherSize - size);
      const furthest = nearest.length < NEIGHBOURS ? Infinity : nearest[NEIGHBOURS - 1]!.distance;
      if (waitMs < waitedMs || distance >= furthest) continue;
      const at = nearest.findLastIndex((near) => near.distance <= distance) + 1;
      nearest.splice(at, 0, { distance, waitMs });
      if (nearest.length > NEIGHBOURS) nearest.pop();
    }
    const waits = nearest.map(({ waitMs }) => waitMs).sort((a, b) => a - b);
    return waits.length > 0 ? waits[waits.length >> 1]! - waitedMs : undefined;
  }

  private hear({ events, head }: Commit): void {
    for (const event of events as LobbyEvent[]) {
      if (event.type !== 'seated') continue;
      for (const ticket of event.tickets) {
        const waitMs = queuedMs(ticket, head.time);
        const recent = waitMs > 0 ? this.byMode.get(event.mode) : undefined;
        if (!recent) continue;
        const size = ticket.players.length;
        recent.samples[recent.next++ % SAMPLES] = { rating: meanRating(ticket), size, waitMs };
      }
    }
  }
}
