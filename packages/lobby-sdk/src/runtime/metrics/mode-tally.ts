import { queuedMs, type Player } from '@lobby-sdk/core';
import type { MatchedRoom } from '../../model/matches/match.js';
import { meanRating, playersOf, type TicketRecord } from '../../model/tickets/ticket.js';
import { Histogram } from './histogram.js';
import type { ModeCounts, ModeMetrics } from './metrics.js';

const WAIT_SECONDS = [0, 0.5, 1, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1800];
const WAIT_BOUNDS_MS = WAIT_SECONDS.map((seconds) => seconds * 1000);
const QUALITY_BOUNDS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1];
const PASS_BOUNDS_MS = [0, 1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 5000];

/** Everything that this process has counted in one mode. */
export class ModeTally {
  readonly counts: ModeCounts = {
    matchesFormed: 0,
    matchesDeclined: 0,
    matchesStarted: 0,
    matchesFinished: 0,
    matchesCancelled: 0,
    ticketsGivenUp: 0,
    playersStarted: 0,
    playersAbandoned: 0,
    playersWithRegion: 0,
    playersCrossRegion: 0,
  };
  readonly passes = new Histogram(PASS_BOUNDS_MS);
  private readonly quality = new Histogram(QUALITY_BOUNDS);
  private readonly waitsByBand: Histogram[];

  constructor(
    readonly mode: string,
    private readonly bands: readonly number[],
  ) {
    this.waitsByBand = [0, ...bands].map(() => new Histogram(WAIT_BOUNDS_MS));
  }

  formed(room: MatchedRoom, now: number): void {
    this.counts.matchesFormed++;
    this.waited(room, room.tickets, now);
  }

  started({ match, tickets, seated }: MatchedRoom): void {
    this.counts.matchesStarted++;
    this.counts.playersStarted += seated;
    if (match.quality) this.quality.add(match.quality.score);
    if (match.region !== undefined) this.hosted(playersOf(tickets), match.region);
  }

  entered(room: MatchedRoom, tickets: readonly TicketRecord[], now: number): void {
    const players = playersOf(tickets);
    this.counts.playersStarted += players.length;
    this.waited(room, tickets, now);
    if (room.match.region !== undefined) this.hosted(players, room.match.region);
  }

  read(): ModeMetrics {
    const { mode, counts, bands, waitsByBand } = this;
    const waits = waitsByBand.reduce((all, band) => all.merge(band), new Histogram(WAIT_BOUNDS_MS));
    const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
    return {
      mode,
      waitMs: waits.read(),
      waitMsByRating: waitsByBand.map((band, at) => ({
        band: `${bands[at - 1] ?? ''}..${bands[at] ?? ''}`,
        waitMs: band.read(),
      })),
      quality: this.quality.read(),
      passMs: this.passes.read(),
      counts: { ...counts },
      giveUpRate: share(counts.ticketsGivenUp, counts.ticketsGivenUp + waits.count),
      declineRate: share(counts.matchesDeclined, counts.matchesFormed),
      abandonRate: share(counts.playersAbandoned, counts.playersStarted),
      crossRegionRate: share(counts.playersCrossRegion, counts.playersWithRegion),
    };
  }

  private waited(room: MatchedRoom, tickets: readonly TicketRecord[], now: number): void {
    if (room.hostedUntil !== undefined) return;
    const { bands } = this;
    for (let t = 0; t < tickets.length; t++) {
      const ticket = tickets[t]!;
      const rating = meanRating(ticket);
      let band = 0;
      while (band < bands.length && bands[band]! <= rating) band++;
      this.waitsByBand[band]!.add(queuedMs(ticket, now));
    }
  }

  private hosted(players: readonly Player[], region: string): void {
    for (const { pings } of players) {
      const ping = pings?.[region];
      if (typeof ping !== 'number') continue;
      this.counts.playersWithRegion++;
      if (Object.values(pings!).some((other) => other < ping)) this.counts.playersCrossRegion++;
    }
  }
}
