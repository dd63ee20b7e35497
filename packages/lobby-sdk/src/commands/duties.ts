import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../model/transaction.js';

/**
 * A duty is work that only one process should do. If `isWanted`, this process takes the duty unless
 * another holds it. Otherwise it gives the duty up.
 */
export function claimOrReleaseDuty(
  tx: LobbyTransaction,
  table: Table<string>,
  key: string,
  isWanted: boolean,
): void {
  const holder = tx.get(table, key);
  if (isWanted && holder === undefined) tx.put(table, key, tx.lease());
  else if (!isWanted && holder === tx.partition.processId) tx.delete(table, key);
}
