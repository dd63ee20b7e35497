import type { Commit, Ticket } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import type { LobbyEvent } from '../../model/stored-events.js';
import { tables } from '../../model/tables.js';
import { poolOf } from '../../model/tickets/clashes.js';
import { inMode, type TicketRecord } from '../../model/tickets/ticket.js';
import type { LobbyRuntime } from '../runtime.js';
import { WaitEstimates } from './wait-estimates.js';

const ARRIVALS = 200;

/** The tickets that lately came to each searched mode, and how long those that asked then waited, as this process heard it. */
export class RecentWaits {
  private readonly byMode = new Map<
    string,
    { arrivals: TicketRecord[]; estimates: WaitEstimates }
  >();

  constructor({ partition, lobby }: LobbyRuntime) {
    for (const { name, strategy } of lobby.settings.modes.values())
      if (strategy.search) this.byMode.set(name, { arrivals: [], estimates: new WaitEstimates() });
    if (this.byMode.size > 0) partition.subscribe({ onCommit: (commit) => this.hear(commit) });
  }

  arrivalsIn(mode: string, pool: string | undefined): Ticket[] {
    const arrivals = this.byMode.get(mode)?.arrivals.slice(-ARRIVALS) ?? [];
    return arrivals
      .map((ticket) => freezeJson(inMode(ticket, mode)))
      .filter((ticket) => poolOf(ticket) === pool);
  }

  estimatesOf(mode: string): WaitEstimates | undefined {
    return this.byMode.get(mode)?.estimates;
  }

  private hear({ changes, events, head }: Commit): void {
    for (const { table, value } of changes) {
      const ticket = value as TicketRecord | undefined;
      if (table !== tables.queue.name || ticket?.enqueuedAt !== head.time) continue;
      for (const mode of ticket.modes) {
        const arrivals = this.byMode.get(mode)?.arrivals;
        if (arrivals && arrivals.push(ticket) === 2 * ARRIVALS) arrivals.splice(0, ARRIVALS);
      }
    }
    for (const event of events as LobbyEvent[]) {
      if (event.type !== 'seated') continue;
      for (const { id } of event.tickets)
        this.byMode.get(event.mode)?.estimates.seated(id, head.time);
    }
  }
}
