import { tables } from '../../model/tables.js';
import type { LobbyTransaction } from '../../model/transaction.js';

/** Starts the grace time of any absent player among these, who have just been put back to wait. */
export function startGraceForAbsent(
  tx: LobbyTransaction,
  players: readonly { id: string }[],
): void {
  if (tx.count(tables.absences) === 0) return;
  for (const { id: playerId } of players) {
    const absence = tx.get(tables.absences, playerId);
    if (!absence || tx.get(tables.disconnects, playerId)) continue;
    // Even with a grace time of zero, the player is removed by the deadline and not here, because
    // the caller is still moving other tickets.
    const { graceMs, excused } = absence;
    tx.put(tables.disconnects, playerId, { at: tx.now, until: tx.now + graceMs, excused });
    tx.emit({ type: 'disconnected', playerId });
  }
}
