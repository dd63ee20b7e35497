import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from './transaction.js';

/** Says which process does something that only one should. A lost process loses its duties. */
export function dutyTable(name: string): Table<string> {
  const table: Table<string> = {
    name,
    owner: {
      of: (processId) => processId,
      graceMs: 0,
      onLost: (base, _processId, key) => base.delete(table, key),
    },
  };
  return table;
}

/** Takes a duty if it is wanted and free, or gives it up if it is not wanted. */
export function settleDuty(
  { base, partition }: LobbyTransaction,
  table: Table<string>,
  key: string,
  isWanted: boolean,
): void {
  const holder = base.get(table, key);
  if (isWanted && holder === undefined) base.put(table, key, base.lease());
  else if (!isWanted && holder === partition.processId) base.delete(table, key);
}
