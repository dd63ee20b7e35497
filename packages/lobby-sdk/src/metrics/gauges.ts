import { settleDuty } from '../lobby/duties.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { ModeGauges } from './metrics.js';

/** Offers this process to report the gauges, or resigns. Returns whether it is the reporter. */
export function settleReporter(tx: LobbyTransaction, wanted: boolean | undefined): boolean {
  const { reporter } = tx.tables;
  // Without background work the lease would lapse between scrapes, and two processes would report.
  if (wanted !== undefined) settleDuty(tx, reporter, '', wanted && tx.settings.background);
  return tx.base.get(reporter, '') === tx.partition.processId;
}

export function readGauges({ index }: LobbyTransaction): ModeGauges[] {
  return Array.from(index.modes, ([mode, { queue, rooms, staging, playing }]) => ({
    mode,
    queueDepth: queue.size,
    rooms: { waiting: rooms - staging - playing, full: staging, 'in-progress': playing },
  }));
}
