import type { Json } from '@lobby-sdk/core';
import { jsonSchema, parseInput } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { limits } from '../limits.js';
import type { Stage, StageStep } from './stage.js';

/** A copy of a stage's step that is safe to store, or `failed` if it gave no valid step. */
export type CheckedStep = StageStep<Json, Json> | { readonly failed: true };

const json = jsonSchema(limits.resultLength);
const stateStepSchema = z.strictObject({
  state: json,
  timeoutMs: z.number().positive().optional(),
  work: json.optional(),
});
const resultStepSchema = z.strictObject({ result: json });
const dodgeStepSchema = z.strictObject({ dodgers: z.array(z.string()) });

/** Validates and copies a step. Throws an error that says why, if it is invalid. */
export function checkStep(
  given: StageStep<unknown, unknown>,
  stage: Stage,
  hasDeadline: boolean,
): CheckedStep {
  if (typeof given !== 'object' || given === null || given instanceof Promise)
    throw new Error('it must at once return { state }, { result } or { dodgers }');
  if ('result' in given) return parseInput(resultStepSchema, given, 'its step');
  if ('dodgers' in given) return parseInput(dodgeStepSchema, given, 'its step');
  const step = parseInput(stateStepSchema, given, 'its step');
  if (!hasDeadline && step.timeoutMs === undefined) throw new Error('it set no timeoutMs');
  if (step.work !== undefined && !(stage.work && stage.onWork))
    throw new Error('it asked for work, and lacks a work or an onWork method');
  return step;
}
