import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';

const LEAST_KEPT_MS = 60_000;

/**
 * A player whose connection closed in a match or just after it. That costs them nothing, but if the
 * lobby then puts them back to wait, they are disconnected like anyone else.
 */
export interface Absence {
  readonly at: number;
  readonly graceMs: number;
  /** Set when it was a process that went, and not the player. */
  readonly excused?: true;
}

export function absenceTable(tx: LobbyTransaction): Table<Absence> {
  return {
    name: 'absences',
    deadline: {
      dueAt: ({ at }) => at + Math.max(tx.settings.historyMs, LEAST_KEPT_MS),
      onDue(base, absence, playerId) {
        if (!tx.enter(base).placeOf(playerId)) base.delete(tx.tables.absences, playerId);
        else base.put(tx.tables.absences, playerId, { ...absence, at: tx.now });
      },
    },
  };
}

/** Starts the grace time of any absent player among these, who have just been put back to wait. */
export function awaitAbsent(tx: LobbyTransaction, players: readonly { id: string }[]): void {
  const { base, tables } = tx;
  if (base.count(tables.absences) === 0) return;
  for (const { id: playerId } of players) {
    const absence = base.get(tables.absences, playerId);
    if (!absence || base.get(tables.disconnects, playerId)) continue;
    // Even a grace time of nothing is left to its deadline, as the caller is still moving tickets.
    const { graceMs, excused } = absence;
    base.put(tables.disconnects, playerId, { at: tx.now, until: tx.now + graceMs, excused });
    tx.emit({ type: 'disconnected', playerId });
  }
}
