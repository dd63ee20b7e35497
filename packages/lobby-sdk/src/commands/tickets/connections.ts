import { addDebt, quote, rateLimited, waitForToken, type Rate } from '@lobby-sdk/core/internal';
import { isRoom } from '../../model/rooms/room.js';
import { tables } from '../../model/tables.js';
import type { ConnectionRecord } from '../../model/tickets/presence.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { disconnect } from './disconnect.js';

/**
 * Ends a connection, and starts the player's grace time. A player in a running match is only marked
 * absent, unless the connection was opened with `abandon`.
 */
export function dropConnection(
  tx: LobbyTransaction,
  playerId: string,
  record: ConnectionRecord,
  isExcused: boolean,
): void {
  tx.delete(tables.connections, playerId);
  const holder = tx.placeOf(playerId);
  const isPlaying = holder && isRoom(holder) && holder.state === 'in-progress';
  const { graceMs } = record;
  if (record.abandon || !isPlaying) disconnect(tx, playerId, graceMs, isExcused);
  else
    tx.put(tables.absences, playerId, {
      at: tx.now,
      graceMs,
      ...(isExcused && { excused: true }),
    });
}

export function countConnect(tx: LobbyTransaction, playerId: string, rate: Rate): void {
  const waitMs = waitForToken(rate, addDebt(tx, tables.connectDebts, playerId, 0));
  if (waitMs > 0) throw rateLimited(`${quote(playerId)} has connected too often`, waitMs);
  addDebt(tx, tables.connectDebts, playerId, 1000 / rate.perSecond);
}
