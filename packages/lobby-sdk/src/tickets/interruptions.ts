import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';

/**
 * By player, when they got back after losing their gateway to a crash or a deploy. They may have
 * come back with only a moment of a ready check left.
 */
export function returnTable(tx: LobbyTransaction): Table<number> {
  return {
    name: 'returns',
    deadline: {
      dueAt: (at) => at + tx.settings.historyMs,
      onDue: (base, _at, playerId) => base.delete(tx.tables.returns, playerId),
    },
  };
}

/** Whether a player is cut off by a crash or a deploy, and not by their own doing. */
export function isCutOff({ base, tables }: LobbyTransaction, playerId: string): boolean {
  const away = base.get(tables.disconnects, playerId) ?? base.get(tables.absences, playerId);
  return away?.excused === true;
}

/** Whether a player may have had no way to meet a deadline that was set at `setAt`. */
export function wasHindered(tx: LobbyTransaction, playerId: string, setAt: number): boolean {
  const returnedAt = tx.base.get(tx.tables.returns, playerId) ?? -Infinity;
  return isCutOff(tx, playerId) || returnedAt > setAt || tx.base.wasInterrupted(setAt);
}
