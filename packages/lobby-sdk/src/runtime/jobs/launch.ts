import { defineJob, LobbyError, type Job, type Json } from '@lobby-sdk/core';
import { jsonSchema, messageOf, quote } from '@lobby-sdk/core/internal';
import { confirmGame } from '../../commands/matches/blame.js';
import { cancelMatch, REST_AFTER_FAULT_MS } from '../../commands/matches/cancel.js';
import { limits } from '../../model/limits.js';
import { toMatch, withMatch } from '../../model/matches/match.js';
import { LAUNCH_HOOK } from '../../model/plugins/records.js';
import type { LobbyState } from '../../model/state.js';
import { jobs } from '../../model/tables.js';
import type { LobbyTransaction } from '../../model/transaction.js';

const connectionSchema = jsonSchema(limits.dataLength);

/** The job that runs `onMatch`. Its key is the match's id. */
export function launchJob(lobby: LobbyState): Job<null> {
  const { onMatch, launch } = lobby.settings;
  return defineJob<null, unknown>({
    name: LAUNCH_HOOK,
    concurrency: launch.concurrency,
    timeoutMs: launch.timeoutMs,
    attempts: launch.attempts,
    run(_payload, context) {
      const room = lobby.match(context.key);
      if (!room || (context.attempt > 1 && room.match.state === 'finished')) return undefined;
      return onMatch!(toMatch(room), context);
    },
    onDone(tx: LobbyTransaction, returned, _payload, matchId) {
      const room = tx.indexes.matches.get(matchId) && tx.match(matchId);
      if (room) {
        const connection = returned === undefined ? undefined : connectionFrom(tx, returned);
        // A plugin may have set a connection of its own meanwhile.
        if (connection !== undefined && room.match.connection === undefined)
          tx.putRoom(withMatch(room, { connection }));
        tx.emit({ type: 'launched', matchId });
      }
      confirmGame(tx, matchId);
      if (tx.count(jobs.launches.table) !== launch.backlog - 1) return;
      for (const mode of tx.settings.modes.keys()) tx.noteSeatFreed(mode);
    },
    onFail(tx: LobbyTransaction, _error, _payload, matchId) {
      const room = tx.match(matchId);
      if (room?.match.state !== 'running') return;
      const restMs = REST_AFTER_FAULT_MS;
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
