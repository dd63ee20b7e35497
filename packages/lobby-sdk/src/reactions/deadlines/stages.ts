import { LobbyError } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import { act } from '../../commands/stages/act.js';
import { dodge, timeoutReason } from '../../commands/stages/dodge.js';
import { askStage, takeStep } from '../../commands/stages/steps.js';
import { findStage } from '../../model/stages/lookup.js';
import type { ForwardedActions, StageRecord } from '../../model/stages/records.js';
import type { LobbyState } from '../../model/state.js';
import { tables } from '../../model/tables.js';
import type { LobbyTable } from '../../model/transaction.js';

export const stageTable: LobbyTable<StageRecord> = {
  ...tables.stages,
  deadline: {
    dueAt: (record) => record.dueAt,
    setAt: (record) => record.setAt,
    onDue(tx, record, matchId) {
      const room = tx.match(matchId)!;
      if (record.ending) return takeStep(tx, room, record.name, undefined, record.ending);
      const step = askStage(tx, room, record.name, undefined, (stage, context) =>
        stage.onTimeout(freezeJson(record.state), context),
      );
      if (!('dodgers' in step)) return takeStep(tx, room, record.name, undefined, step);
      dodge(tx, room, step.dodgers, (id) => timeoutReason(tx, id, record.setAt));
    },
  },
};

export function forwardedTable(lobby: LobbyState): LobbyTable<ForwardedActions> {
  return {
    ...tables.forwarded,
    deadline: {
      dueAt: ({ mode, stage, at }) => (findStage(lobby, mode, stage) ? at : undefined),
      onDue(tx, { stage, actions }, matchId) {
        tx.delete(tables.forwarded, matchId);
        for (const [playerId, action] of actions) {
          if (tx.get(tables.stages, matchId)?.name !== stage) return;
          try {
            act(tx, playerId, action);
          } catch (error) {
            // A refused action changes nothing, and its caller has had their answer.
            if (!(error instanceof LobbyError)) throw error;
          }
        }
      },
    },
  };
}
