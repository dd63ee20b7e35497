import { defineJob, LobbyError, type Job, type Json, type Table } from '@lobby-sdk/core';
import { copyJson, freezeJson, messageOf, quote } from '@lobby-sdk/core/internal';
import { refusalFor, unexpectedThrow } from '../events/refusals.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { cancelMatch } from '../matches/end.js';
import { withMatch, type MatchedRoom } from '../matches/match.js';
import { startMatch } from '../matches/start.js';
import { isRoom } from '../rooms/room.js';
import { Context } from './context.js';
import { dodge, REST_AFTER_FAULT_MS, timeoutReason } from './dodge.js';
import { forward } from './forwarding.js';
import type { Stage, StageAction, StageContext, StageStep, StageView } from './stage.js';
import { checkStep, type CheckedStep } from './step.js';

/** The stage that a match is in. It is apart from the room, so that an action writes little. */
export interface StageRecord {
  readonly name: string;
  readonly state: Json;
  readonly setAt: number;
  readonly dueAt: number;
  /** Set when the stage called the match off as it started. */
  readonly ending?: CheckedStep;
}

export interface StageWork {
  readonly mode: string;
  readonly stage: string;
  readonly request: Json;
}

type Step = StageStep<unknown, unknown>;

export function stageTable(tx: LobbyTransaction): Table<StageRecord> {
  return {
    name: 'stages',
    deadline: {
      dueAt: (record) => record.dueAt,
      setAt: (record) => record.setAt,
      onDue(base, record, matchId) {
        const room = tx.enter(base).match(matchId)!;
        if (record.ending) return take(tx, room, record.name, undefined, record.ending);
        const step = decide(tx, room, record.name, undefined, (stage, context) =>
          stage.onTimeout(freezeJson(record.state), context),
        );
        if (!('dodgers' in step)) return take(tx, room, record.name, undefined, step);
        dodge(tx, room, step.dodgers, (id) => timeoutReason(tx, id, record.setAt));
      },
    },
  };
}

/** Runs a stage's `work`. Its key is the match's id, so a stage has one request out at a time. */
export function stageJob(tx: LobbyTransaction): Job<StageWork> {
  const report = (matchId: string, outcome: { result: Json } | { error: string }): void => {
    const record = tx.base.get(tx.tables.stages, matchId)!;
    advance(tx, tx.match(matchId)!, record.name, record, (stage, context) =>
      stage.onWork!(freezeJson(record.state), outcome, context),
    );
  };
  return defineJob<StageWork, Json>({
    name: 'stage',
    attempts: 3,
    run: ({ mode, stage, request }, context) =>
      stageNamed(tx, mode, stage).work!(copyJson(request), context),
    onDone(base, result, _work, matchId) {
      tx.enter(base);
      report(matchId, { result });
    },
    onFail(base, error, _work, matchId) {
      tx.enter(base);
      report(matchId, { error: error.message });
    },
  });
}

export function beginStages(tx: LobbyTransaction, before: MatchedRoom): void {
  const next = tx.settings.modes
    .get(before.mode)!
    .stages.find(({ name }) => !Object.hasOwn(before.match.stages ?? {}, name));
  // Those in a hosted room chose each other, so there is nothing to hide.
  const anonymous = (next?.anonymous && before.hostedUntil === undefined) || undefined;
  const room = anonymous === before.match.anonymous ? before : withMatch(before, { anonymous });
  if (room !== before) tx.putRoom(room);
  if (!next) return startMatch(tx, room);
  const { name } = next;
  const step = decide(tx, room, name, undefined, (stage, context) => stage.start(context));
  if ('state' in step || 'result' in step) return take(tx, room, name, undefined, step);
  // Whoever filled the room is still moving its tickets, so it is emptied only by the next batch.
  const record = { name, state: null, setAt: tx.now, dueAt: tx.now, ending: step };
  tx.base.put(tx.tables.stages, room.match.id, record);
}

export function dropStages({ base, tables }: LobbyTransaction, matchId: string): void {
  base.delete(tables.stages, matchId);
  base.delete(tables.forwarded, matchId);
  base.cancelJob(tables.stageWork, matchId);
}

export function act(tx: LobbyTransaction, playerId: string, action: StageAction): void {
  const holder = tx.placeOf(playerId);
  const room = holder && isRoom(holder) && holder.state === 'full' && (holder as MatchedRoom);
  const record = room && tx.base.get(tx.tables.stages, room.match.id);
  if (!room || !record || record.ending) {
    const message = `the player ${quote(playerId)} is not in a stage, so ${quote(action.type)} does nothing. It may have ended; locate tells where they are.`;
    throw new LobbyError('NOT_IN_STAGE', message);
  }
  const stage = findStage(tx, room.mode, record.name);
  if (!stage) return forward(tx, room, record.name, playerId, action);
  let step: Step;
  try {
    step = stage.act(
      freezeJson(record.state),
      playerId,
      action,
      new Context(room, stage.name, tx.now),
    );
  } catch (cause) {
    const thrower = `the stage ${quote(stage.name)}`;
    const refusal = refusalFor(cause, 'INVALID_ACTION', thrower);
    if (refusal.kind === 'internal')
      tx.report(unexpectedThrow(cause, 'STAGE_FAILED', `act of ${thrower}`));
    throw refusal;
  }
  advance(tx, room, record.name, record, () => step);
}

export function stageViewOf(tx: LobbyTransaction, room: MatchedRoom, playerId: string): StageView {
  const { name, state, setAt, dueAt, ending } = tx.base.get(tx.tables.stages, room.match.id)!;
  const stage = findStage(tx, room.mode, name);
  let view: Json | undefined;
  try {
    const context = new Context(room, name, tx.now);
    if (!ending) view = copyJson(stage?.view?.(freezeJson(state), playerId, context)) as Json;
  } catch (cause) {
    const message = `the view of the stage ${quote(name)} threw: ${messageOf(cause)}. The player sees none of it.`;
    tx.report(new LobbyError('STAGE_FAILED', message, { cause }));
  }
  return { name, deadline: tx.base.postponed(dueAt, setAt), view };
}

/** Asks a stage for its step. One that throws or answers nonsense costs the players only this match. */
function decide(
  tx: LobbyTransaction,
  room: MatchedRoom,
  name: string,
  running: StageRecord | undefined,
  ask: (stage: Stage, context: StageContext) => Step,
): CheckedStep {
  try {
    const stage = stageNamed(tx, room.mode, name);
    return checkStep(ask(stage, new Context(room, name, tx.now)), stage, running !== undefined);
  } catch (cause) {
    const message = `the stage ${quote(name)} failed: ${messageOf(cause)}. The match is cancelled and its players wait again.`;
    const details = { matchId: room.match.id };
    tx.report(new LobbyError('STAGE_FAILED', message, { cause, details }));
    return { failed: true };
  }
}

function advance(
  tx: LobbyTransaction,
  room: MatchedRoom,
  name: string,
  running: StageRecord | undefined,
  ask: (stage: Stage, context: StageContext) => Step,
): void {
  take(tx, room, name, running, decide(tx, room, name, running, ask));
}

function take(
  tx: LobbyTransaction,
  room: MatchedRoom,
  name: string,
  running: StageRecord | undefined,
  step: CheckedStep,
): void {
  const matchId = room.match.id;
  if ('failed' in step) {
    const restMs = REST_AFTER_FAULT_MS;
    return cancelMatch(tx, room, { reason: 'stage-failed', requeue: true, restMs });
  }
  if ('dodgers' in step) return dodge(tx, room, step.dodgers);
  if ('result' in step) {
    dropStages(tx, matchId);
    const further = withMatch(room, { stages: { ...room.match.stages, [name]: step.result } });
    tx.putRoom(further);
    return beginStages(tx, further);
  }
  const { state, timeoutMs, work: request } = step;
  const timer = timeoutMs === undefined ? running! : { setAt: tx.now, dueAt: tx.now + timeoutMs };
  tx.base.put(tx.tables.stages, matchId, { name, state, setAt: timer.setAt, dueAt: timer.dueAt });
  if (request !== undefined)
    tx.base.startJob(tx.tables.stageWork, matchId, { mode: room.mode, stage: name, request });
  tx.emit({ type: 'stage', matchId, stage: name });
}

export function findStage(tx: LobbyTransaction, mode: string, name: string): Stage | undefined {
  return tx.settings.modes.get(mode)?.stages.find((other) => other.name === name);
}

function stageNamed(tx: LobbyTransaction, mode: string, name: string): Stage {
  const stage = findStage(tx, mode, name);
  if (stage) return stage;
  const message = `this process has no stage ${quote(name)} in the mode ${quote(mode)}. Give every process the same stages.`;
  throw new LobbyError('UNKNOWN_STAGE', message);
}
