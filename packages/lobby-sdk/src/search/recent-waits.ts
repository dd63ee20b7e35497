import type { Commit, Ticket } from '@lobby-sdk/core';
import type { LobbyEvent } from '../events/stored.js';
import type { Session } from '../lobby/session.js';
import { meanRating } from '../tickets/ticket.js';

const SAMPLES = 2048;
const NEIGHBOURS = 32;
const RATING_PER_PARTY_MEMBER = 200;

interface Sample {
  readonly ticket: Ticket;
  readonly waitMs: number;
}

/** How long the tickets that were lately seated had waited, as this process heard it. */
export class RecentWaits {
  private readonly byMode = new Map<string, { samples: Sample[]; next: number }>();

  constructor({ partition, tx }: Session) {
    for (const name of tx.settings.modes.keys()) this.byMode.set(name, { samples: [], next: 0 });
    partition.subscribe({ onCommit: (commit) => this.hear(commit) });
  }

  /** The median remaining wait of the most similar tickets that waited at least as long. */
  estimate(mode: string, ticket: Ticket, waitedMs: number): number | undefined {
    const rating = meanRating(ticket);
    const distance = ({ ticket: other }: Sample): number =>
      Math.abs(meanRating(other) - rating) +
      RATING_PER_PARTY_MEMBER * Math.abs(other.players.length - ticket.players.length);
    const waits = (this.byMode.get(mode)?.samples ?? [])
      .filter(({ waitMs }) => waitMs >= waitedMs)
      .map((sample) => ({ waitMs: sample.waitMs, distance: distance(sample) }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, NEIGHBOURS)
      .map(({ waitMs }) => waitMs)
      .sort((a, b) => a - b);
    return waits.length > 0 ? waits[waits.length >> 1]! - waitedMs : undefined;
  }

  private hear({ events, head }: Commit): void {
    for (const event of events as LobbyEvent[]) {
      if (event.type !== 'seated') continue;
      for (const ticket of event.tickets) {
        const waitMs = head.time - ticket.enqueuedAt;
        const recent = waitMs > 0 ? this.byMode.get(event.mode) : undefined;
        if (recent) recent.samples[recent.next++ % SAMPLES] = { ticket, waitMs };
      }
    }
  }
}
