import { parseInput } from '@lobby-sdk/core';
import type { z } from 'zod';
import type { Requests, ResultOf } from '../protocol/messages.js';
import type { Session } from '../sessions/session.js';

/** Answers one method. Nothing is sent as `null`. */
export type Handler<Result = unknown> = (
  session: Session,
  params: unknown,
) => Result | Promise<Result>;

/** Handlers whose results the compiler holds to the protocol. */
export type Handlers<Methods extends keyof Requests> = {
  [Method in Methods]: Handler<
    null extends ResultOf<Method> ? ResultOf<Method> | undefined | void : ResultOf<Method>
  >;
};

export function handle<Schema extends z.ZodType, Result>(
  schema: Schema,
  run: (session: Session, params: z.output<Schema>) => Result | Promise<Result>,
): Handler<Result> {
  return (session, params) => run(session, parseInput(schema, params, 'params'));
}
