import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { refill } from '../rooms/refill.js';
import { isRoom } from '../rooms/room.js';
import { isCutOff } from './interruptions.js';
import { depart } from './leave.js';

/** A player whose connection dropped, and who may still come back. */
export interface Disconnect {
  readonly at: number;
  readonly until: number;
  /** Set when it was a process that went, by a crash or a deploy, and not the player. */
  readonly excused?: true;
}

export function disconnectTable(tx: LobbyTransaction): Table<Disconnect> {
  return {
    name: 'disconnects',
    index: () => ({ update: (_before, after, { key }) => void (after ?? tx.index.resume(key)) }),
    deadline: {
      dueAt: ({ until }) => until,
      setAt: ({ at }) => at,
      onDue(base, { at, excused }, playerId) {
        base.delete(tx.tables.disconnects, playerId);
        const isExcused = excused ?? base.wasInterrupted(at);
        depart(tx.enter(base), playerId, 'disconnected', 'disconnected', isExcused);
      },
    },
  };
}

/** Starts a player's grace time. A second disconnect can shorten it, but never extends it. */
export function disconnect(
  tx: LobbyTransaction,
  playerId: string,
  graceMs: number,
  isExcused = false,
): boolean {
  const excuse = isExcused && { excused: true as const };
  if (!tx.placeOf(playerId)) {
    if (tx.base.index(tx.tables.ended).lastMatchOf(playerId))
      tx.base.put(tx.tables.absences, playerId, { at: tx.now, graceMs, ...excuse });
    return false;
  }
  if (graceMs === 0) return depart(tx, playerId, 'disconnected', 'disconnected', isExcused);
  const earlier = tx.base.get(tx.tables.disconnects, playerId);
  const until = tx.now + graceMs;
  if (earlier && earlier.until <= until) return true;
  tx.base.put(tx.tables.disconnects, playerId, { at: tx.now, until, ...excuse });
  if (!earlier) tx.emit({ type: 'disconnected', playerId });
  return true;
}

/** Ends a player's grace time. Returns false if they are not in the lobby. */
export function reconnect(tx: LobbyTransaction, playerId: string): boolean {
  const holder = tx.placeOf(playerId);
  if (holder && isCutOff(tx, playerId)) tx.base.put(tx.tables.returns, playerId, tx.now);
  tx.base.delete(tx.tables.absences, playerId);
  if (!holder) return false;
  if (!tx.base.get(tx.tables.disconnects, playerId)) return true;
  tx.base.delete(tx.tables.disconnects, playerId);
  tx.emit({ type: 'reconnected', playerId });
  if (!isRoom(holder)) for (const mode of holder.modes) refill(tx, mode);
  return true;
}
