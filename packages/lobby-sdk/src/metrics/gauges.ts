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

export function readGauges({ base, tables, index }: LobbyTransaction): ModeGauges[] {
  const byMode = new Map<string, ModeGauges>();
  for (const [mode, { queue }] of index.modes) {
    const rooms = { waiting: 0, full: 0, 'in-progress': 0 };
    byMode.set(mode, { mode, queueDepth: queue.size, rooms });
  }
  for (const [, { mode, state }] of base.entries(tables.rooms)) {
    const gauges = byMode.get(mode);
    if (gauges) gauges.rooms[state]++;
  }
  return [...byMode.values()];
}
