import { LobbyError, type Table } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { MatchedRoom } from '../matches/match.js';
import { act, findStage } from './runner.js';
import type { StageAction } from './stage.js';

const MAX_PER_PLAYER = 8;

/**
 * Actions that reached a process without their stage, as happens while a deploy adds one. They wait
 * here, by match id, for a process that has it. Refusing them would make dodgers of their players.
 */
export interface ForwardedActions {
  readonly mode: string;
  readonly stage: string;
  readonly at: number;
  readonly actions: readonly (readonly [playerId: string, action: StageAction])[];
}

export function forwardedTable(tx: LobbyTransaction): Table<ForwardedActions> {
  return {
    name: 'forwardedActions',
    deadline: {
      dueAt: ({ mode, stage, at }) => (findStage(tx, mode, stage) ? at : undefined),
      onDue(base, { stage, actions }, matchId) {
        base.delete(tx.enter(base).tables.forwarded, matchId);
        for (const [playerId, action] of actions) {
          if (base.get(tx.tables.stages, matchId)?.name !== stage) return;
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

export function forward(
  tx: LobbyTransaction,
  { mode, match }: MatchedRoom,
  stage: string,
  playerId: string,
  action: StageAction,
): void {
  const earlier = tx.base.get(tx.tables.forwarded, match.id)?.actions ?? [];
  if (earlier.filter(([id]) => id === playerId).length >= MAX_PER_PLAYER) {
    const message = `${MAX_PER_PLAYER} actions of ${quote(playerId)} are waiting for a process that has the stage ${quote(stage)}. Try again.`;
    throw new LobbyError('OVERLOADED', message);
  }
  const actions = [...earlier, [playerId, action] as const];
  tx.base.put(tx.tables.forwarded, match.id, { mode, stage, at: tx.now, actions });
}
