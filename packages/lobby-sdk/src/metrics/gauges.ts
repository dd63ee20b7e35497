import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { ModeGauges } from './metrics.js';

/** One record: the process that reports what every process sees alike. */
export function reporterTable(tx: LobbyTransaction): Table<string> {
  return {
    name: 'reporter',
    owner: {
      of: (processId) => processId,
      graceMs: 0,
      onLost: (base) => base.delete(tx.tables.reporter, ''),
    },
  };
}

/** Takes the role if it is wanted and free, or gives it up. Returns whether this process has it. */
export function settleReporter(tx: LobbyTransaction, wanted: boolean | undefined): boolean {
  const { base, tables, partition, settings } = tx;
  const holder = base.get(tables.reporter, '');
  // Without background work the lease would lapse between scrapes, and two processes would report.
  if (wanted && holder === undefined && settings.background)
    base.put(tables.reporter, '', base.lease());
  if (wanted === false && holder === partition.processId) base.delete(tables.reporter, '');
  return base.get(tables.reporter, '') === partition.processId;
}

export function readGauges({ index }: LobbyTransaction): ModeGauges[] {
  return Array.from(index.modes, ([mode, { queue, rooms, staging, playing }]) => ({
    mode,
    queueDepth: queue.size,
    rooms: { waiting: rooms - staging - playing, full: staging, 'in-progress': playing },
  }));
}
