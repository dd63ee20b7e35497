import type { Table } from '@lobby-sdk/core';
import type { Announcement } from '../model/plugins/records.js';
import type { LobbyTransaction } from '../model/transaction.js';

/** Asks whether any process still has a hook that this one lacks. Call it when storing work for it. */
export function probeForHook(tx: LobbyTransaction, table: Table<Announcement>, key: string): void {
  const hook = tx.get(table, key);
  if (hook && hook.askedAt === undefined) tx.put(table, key, { ...hook, askedAt: tx.now });
}
