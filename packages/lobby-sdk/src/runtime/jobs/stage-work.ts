import { defineJob, type Job, type Json } from '@lobby-sdk/core';
import { copyJson, freezeJson } from '@lobby-sdk/core/internal';
import { advanceStage } from '../../commands/stages/steps.js';
import { stageNamed } from '../../model/stages/lookup.js';
import { STAGE_JOB, type StageWork } from '../../model/stages/records.js';
import type { LobbyState } from '../../model/state.js';
import { tables } from '../../model/tables.js';
import type { LobbyTransaction } from '../../model/transaction.js';

/** Runs a stage's `work`. Its key is the match's id, so a stage has one request out at a time. */
export function stageJob(lobby: LobbyState): Job<StageWork> {
  return defineJob<StageWork, Json>({
    name: STAGE_JOB,
    attempts: 3,
    run: ({ mode, stage, request }, context) =>
      stageNamed(lobby, mode, stage).work!(copyJson(request), context),
    onDone: (tx: LobbyTransaction, result, _work, matchId) =>
      applyWorkOutcome(tx, matchId, { result }),
    onFail: (tx: LobbyTransaction, { message }, _work, matchId) =>
      applyWorkOutcome(tx, matchId, { error: message }),
  });
}

function applyWorkOutcome(
  tx: LobbyTransaction,
  matchId: string,
  outcome: { result: Json } | { error: string },
): void {
  const record = tx.get(tables.stages, matchId)!;
  advanceStage(tx, tx.match(matchId)!, record.name, record, (stage, context) =>
    stage.onWork!(freezeJson(record.state), outcome, context),
  );
}
