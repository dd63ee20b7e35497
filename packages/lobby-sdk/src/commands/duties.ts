import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../model/transaction.js';

/** Takes a duty if it is wanted and free, or gives it up if it is not wanted. */
export function offerDuty(
  tx: LobbyTransaction,
  table: Table<string>,
  key: string,
  isWanted: boolean,
): void {
  const holder = tx.get(table, key);
  if (isWanted && holder === undefined) tx.put(table, key, tx.lease());
  else if (!isWanted && holder === tx.partition.processId) tx.delete(table, key);
}
