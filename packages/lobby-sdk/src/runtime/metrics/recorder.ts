import { LobbyError, type Commit } from '@lobby-sdk/core';
import { parseInput } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import type { LobbyState } from '../../model/state.js';
import type { LobbyEvent } from '../../model/stored-events.js';
import type { RemovalReason } from '../../model/tickets/ticket.js';
import type { LobbyRuntime } from '../runtime.js';
import { offerReporter, readGauges } from './gauges.js';
import { Measurements } from './measurements.js';
import type { LobbyMetrics, MetricsRequest } from './metrics.js';
import { ModeTally } from './mode-tally.js';

const requestSchema = z.strictObject({ reporter: z.boolean().optional() }).default({});

const GIVING_UP: ReadonlySet<RemovalReason> = new Set([
  'left',
  'aborted',
  'expired',
  'disconnected',
  'process-lost',
] as const);

/** Counts what this process's own commits did. Each commit has one writer, so nothing counts twice. */
export class Recorder {
  readonly measurements = new Measurements();
  private readonly tallies = new Map<string, ModeTally>();
  /** Most events are of the same mode as the one before, which saves a look-up. */
  private last: ModeTally;
  /**
   * The open matches that started in the current commit. Their `started` event already counts
   * everyone who entered in that commit, so their `entered` events are skipped.
   */
  private readonly justOpened = new Set<string>();

  constructor(private readonly lobby: LobbyState) {
    this.last = [...lobby.settings.modes.keys()].map((mode) => this.open(mode))[0]!;
  }

  tallyOf(mode: string): ModeTally {
    if (mode !== this.last.mode) this.last = this.tallies.get(mode) ?? this.open(mode);
    return this.last;
  }

  hear({ head, events, writer }: Commit): void {
    const { processId } = this.lobby.partition;
    // `writer` is the quicker test. A commit that is read back from the log may lack it, so the
    // head's id is checked too.
    if (writer !== processId && !head.id.startsWith(processId)) return;
    for (let at = 0; at < events.length; at++) {
      const event = events[at] as LobbyEvent;
      switch (event.type) {
        case 'seated':
          break;
        case 'started':
        case 'finished':
        case 'preparing':
        case 'entered':
        case 'abandoned':
        case 'cancelled':
          this.hearMatch(event, head.time);
          break;
        case 'removed': {
          // A player who leaves a running match is announced as removed, then as abandoning it.
          const wasPlaying = (events[at + 1] as LobbyEvent | undefined)?.type === 'abandoned';
          if (!wasPlaying && GIVING_UP.has(event.reason))
            this.tallyOf(event.ticket.modes[0]!).counts.ticketsGivenUp++;
        }
      }
    }
    if (this.justOpened.size > 0) this.justOpened.clear();
  }

  read(runtime: LobbyRuntime, request: MetricsRequest | undefined): Promise<LobbyMetrics> {
    if (!this.lobby.settings.metrics) {
      const message = 'this lobby was opened with "metrics: false". Take that option out.';
      throw new LobbyError('METRICS_OFF', message);
    }
    const { reporter } = parseInput(requestSchema, request, 'options');
    return runtime
      .run((tx) => ({ gauges: readGauges(tx), isReporter: offerReporter(tx, reporter) }))
      .then((shared) => ({
        modes: [...this.tallies.values()].map((tally) => tally.read()),
        conflicts: runtime.partition.conflicts,
        measurements: this.measurements.read(),
        ...shared,
      }));
  }

  private hearMatch(event: Extract<LobbyEvent, { matchId: string }>, now: number): void {
    const room = this.lobby.match(event.matchId);
    if (!room) return;
    const tally = this.tallyOf(room.mode);
    const { counts } = tally;
    switch (event.type) {
      case 'preparing':
        return tally.formed(room, now);
      case 'started':
        if (room.match.stages === undefined) tally.formed(room, now);
        if (room.match.open) this.justOpened.add(event.matchId);
        return tally.started(room);
      case 'entered': {
        if (this.justOpened.has(event.matchId)) return;
        const tickets = room.tickets.filter(({ players }) =>
          event.playerIds.includes(players[0]!.id),
        );
        return tally.entered(room, tickets, now);
      }
      case 'abandoned':
        if (room.match.abandoned?.includes(event.playerId)) counts.playersAbandoned++;
        return;
      case 'finished':
        return void counts.matchesFinished++;
      case 'cancelled':
        if (room.match.reason === 'dodged') counts.matchesDeclined++;
        return void counts.matchesCancelled++;
    }
  }

  private open(mode: string): ModeTally {
    const { metrics } = this.lobby.settings;
    const tally = new ModeTally(mode, metrics ? metrics.ratingBands : []);
    this.tallies.set(mode, tally);
    return tally;
  }
}
