import { jobs, tables } from '../../model/tables.js';
import type { LobbyTransaction } from '../../model/transaction.js';

export function dropStages(tx: LobbyTransaction, matchId: string): void {
  tx.delete(tables.stages, matchId);
  tx.delete(tables.forwarded, matchId);
  tx.cancelJob(jobs.stageWork, matchId);
}
