import type { Table } from '@lobby-sdk/core';
import type { LobbyTable } from '../../model/transaction.js';

/** A table that says which process does something that only one should. A lost process loses its duties. */
export function dutyTable(table: Table<string>): LobbyTable<string> {
  return {
    ...table,
    owner: {
      of: (processId) => processId,
      graceMs: 0,
      onLost: (tx, _processId, key) => tx.delete(table, key),
    },
  };
}
