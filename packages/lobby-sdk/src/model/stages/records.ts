import type { Json } from '@lobby-sdk/core';
import type { StageAction } from './stage.js';
import type { CheckedStep } from './step.js';

/**
 * The stage that a match is in. It is stored separately, so that an action does not rewrite the
 * room.
 */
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

export const STAGE_JOB = 'stage';
