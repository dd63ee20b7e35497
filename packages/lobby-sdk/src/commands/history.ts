import type { RecordRef, Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../model/transaction.js';

/** Makes space for one more record in a table that is bounded by `historySize`. */
export function trimHistory<T>(tx: LobbyTransaction, table: Table<T>): void {
  if (tx.count(table) < tx.settings.historySize) return;
  tx.delete(table, (tx.nextDue(table) as RecordRef<T>).key);
}
