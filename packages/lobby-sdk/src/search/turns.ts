import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';

/** By mode, the process whose timer searches it. This only saves duplicate effort. */
export function searcherTable(tx: LobbyTransaction): Table<string> {
  return {
    name: 'searchers',
    owner: {
      of: (processId) => processId,
      graceMs: 0,
      onLost: (base, _processId, mode) => base.delete(tx.tables.searchers, mode),
    },
  };
}

export function searcherOf(
  { partition, tables }: LobbyTransaction,
  mode: string,
): string | undefined {
  return partition.records.get(tables.searchers, mode);
}

/** Takes the turn if it is free and tickets wait; gives it up if none do. */
export function settleTurn(tx: LobbyTransaction, mode: string): void {
  const searcher = searcherOf(tx, mode);
  const hasWork = tx.index.modes.get(mode)!.queue.size > 0;
  if (hasWork && searcher === undefined) tx.base.put(tx.tables.searchers, mode, tx.base.lease());
  else if (!hasWork && searcher === tx.partition.processId)
    tx.base.delete(tx.tables.searchers, mode);
}
