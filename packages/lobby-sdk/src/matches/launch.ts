import {
  defineJob,
  jsonSchema,
  LobbyError,
  messageOf,
  quote,
  type Job,
  type Json,
} from '@lobby-sdk/core';
import { LAUNCH_HOOK } from '../lobby/hooks.js';
import { limits } from '../lobby/limits.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { refill } from '../rooms/refill.js';
import { cancelMatch } from './end.js';
import { toMatch, withMatch } from './match.js';

const REST_AFTER_FAILURE_MS = 5000;
const connectionSchema = jsonSchema(limits.dataLength);

/** The job that runs `onMatch`. Its key is the match's id. */
export function launchJob(tx: LobbyTransaction): Job<null> {
  const { onMatch, launch } = tx.settings;
  return defineJob<null, unknown>({
    name: LAUNCH_HOOK,
    concurrency: launch.concurrency,
    timeoutMs: launch.timeoutMs,
    attempts: launch.attempts,
    run(_payload, context) {
      const room = tx.match(context.key);
      if (!room || (context.attempt > 1 && room.match.state === 'finished')) return undefined;
      return onMatch!(toMatch(room), context);
    },
    onDone(base, returned, _payload, matchId) {
      const room = tx.enter(base).index.matches.get(matchId) && tx.match(matchId);
      if (room) {
        const connection = returned === undefined ? undefined : connectionFrom(tx, returned);
        // A plugin that has launched the match knows where it is.
        if (connection !== undefined && room.match.connection === undefined)
          tx.putRoom(withMatch(room, { connection }));
        tx.emit({ type: 'launched', matchId });
      }
      if (base.count(tx.tables.launches.table) !== launch.backlog - 1) return;
      for (const mode of tx.settings.modes.keys()) refill(tx, mode);
    },
    onFail(base, _error, _payload, matchId) {
      const room = tx.enter(base).match(matchId);
      if (room?.match.state !== 'running') return;
      const restMs = REST_AFTER_FAILURE_MS;
      cancelMatch(tx, room, { reason: 'launch-failed', requeue: true, restMs });
    },
    describeFailure(matchId, cause) {
      const details = { matchId };
      const which = `for the match ${quote(matchId)}`;
      const policy = `After ${launch.attempts} failures the match is cancelled and its players wait again, unless they chose a hosted room.`;
      if (cause !== undefined) {
        const message = `onMatch threw ${which}: ${messageOf(cause)}. ${policy}`;
        return new LobbyError('LAUNCH_FAILED', message, { cause, details });
      }
      const message = `onMatch timed out after ${launch.timeoutMs} ms ${which}. It must resolve once the game is launched, not when the game ends. ${policy}`;
      return new LobbyError('LAUNCH_TIMEOUT', message, { details });
    },
  });
}

// The game is running by now, so a value that cannot be stored must not cancel it. A timer or a
// game object that an arrow function happened to return was never meant as connection details.
function connectionFrom(tx: LobbyTransaction, returned: unknown): Json | undefined {
  const parsed = connectionSchema.safeParse(returned);
  if (parsed.success) return parsed.data;
  if (Array.isArray(returned) || typeof returned === 'string' || returned?.constructor === Object) {
    const message = `what onMatch returned cannot be stored, so the players get no connection details. ${parsed.error.issues[0]!.message}.`;
    tx.report(new LobbyError('INVALID_CONNECTION', message));
  }
  return undefined;
}

export function requestLaunch({ base, tables, settings }: LobbyTransaction, matchId: string): void {
  // A process without background work counts on a worker, which may not have started yet.
  if (settings.onMatch || !settings.background || base.get(tables.hooks, LAUNCH_HOOK))
    base.startJob(tables.launches, matchId, null);
}

/** Whether so many matches await their launch that no more should be made. */
export function isBacklogged({
  partition: { records },
  tables,
  settings,
}: LobbyTransaction): boolean {
  const isLong = records.count(tables.launches.table) >= settings.launch.backlog;
  return isLong && records.get(tables.hooks, LAUNCH_HOOK) !== undefined;
}
