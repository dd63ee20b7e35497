import {
  defineJob,
  LobbyError,
  type Job,
  type JobRecord,
  type Json,
  type Table,
} from '@lobby-sdk/core';
import { jsonSchema, messageOf, quote } from '@lobby-sdk/core/internal';
import { askAfter, foreignLaunchers, LAUNCH_HOOK } from '../lobby/hooks.js';
import { limits } from '../lobby/limits.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { callLaunch } from '../plugins/match-hooks.js';
import { refill } from '../rooms/refill.js';
import { blameUnjudged } from './blame.js';
import { cancel, cancelMatch } from './end.js';
import { toMatch, withMatch, type MatchedRoom, type MatchRecord } from './match.js';
import { release } from './release.js';

const REST_AFTER_FAILURE_MS = 5000;
/** A living process with `onMatch` claims a job at once, so one that is unclaimed this long has none. */
const TAKE_OVER_MS = 5000;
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
        // A plugin may have set a connection of its own meanwhile.
        if (connection !== undefined && room.match.connection === undefined)
          tx.putRoom(withMatch(room, { connection }));
        tx.emit({ type: 'launched', matchId });
      }
      confirmGame(tx, matchId);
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

/** Hands a match that has just started to whatever launches its mode: a plugin, or else `onMatch`. */
export function requestLaunch(tx: LobbyTransaction, room: MatchedRoom): MatchedRoom {
  const { base, tables, settings } = tx;
  const launcher = ownLauncher(tx, room.mode) ?? foreignLauncher(tx, room.mode);
  if (launcher !== undefined) return launchBy(tx, launcher, room);
  // A process without background work counts on a worker, which may not have started yet.
  if (settings.onMatch || !settings.background || base.get(tables.hooks, LAUNCH_HOOK))
    base.startJob(tables.launches, room.match.id, null);
  if (!settings.onMatch) askAfter(tx, tables.hooks, LAUNCH_HOOK);
  return room;
}

function ownLauncher({ launchers }: LobbyTransaction, mode: string): string | undefined {
  return launchers.size === 0 ? undefined : launchers.get(mode);
}

/** A process that can launch a match itself does, so that each match of a deploy is launched once. */
function foreignLauncher(tx: LobbyTransaction, mode: string): string | undefined {
  if (tx.settings.onMatch) return undefined;
  const { base, tables } = tx;
  if (base.count(tables.plugins) === 0) return undefined;
  return foreignLaunchers(tx).find((name) =>
    base.get(tables.plugins, name)!.launches!.includes(mode),
  );
}

function launchBy(tx: LobbyTransaction, launcher: string, room: MatchedRoom): MatchedRoom {
  const launching = withMatch(room, { launcher });
  tx.putRoom(launching);
  callLaunch(tx, launcher, launching);
  return tx.match(room.match.id)!;
}

/**
 * The jobs of `onMatch`, as a process sees them that has a launching plugin in its place. It takes
 * over the matches that the last process with `onMatch` left behind.
 */
export function strandedLaunchTable(tx: LobbyTransaction): Table<JobRecord<null>> {
  const { name, owner } = tx.tables.launches.table;
  return {
    name,
    owner,
    deadline: {
      dueAt: (job) =>
        job.owner === undefined ? (job.retryAt ?? job.createdAt) + TAKE_OVER_MS : undefined,
      onDue(base, _job, matchId) {
        const room = tx.enter(base).match(matchId);
        const launcher = room?.match.state === 'running' ? ownLauncher(tx, room.mode) : undefined;
        if (launcher === undefined) return;
        base.cancelJob(tx.tables.launches, matchId);
        launchBy(tx, launcher, room!);
      },
    },
  };
}

/**
 * Frees the players of a plugin that has gone, who may have no way into their game without it. Those
 * whose match it had yet to launch wait again. Returns how many matches there were.
 */
export function freeMatchesOf(tx: LobbyTransaction, plugin: string): number {
  const rooms = Array.from(tx.index.matches.values(), ({ value }) => value as MatchedRoom).filter(
    ({ match }) => match.launcher === plugin,
  );
  for (const { match } of rooms) {
    if (awaitsPlugin(match)) cancel(tx, match.id, { reason: 'launch-failed', requeue: true });
    else release(tx, match.id);
  }
  return rooms.length;
}

const awaitsPlugin = ({ launcher, connection }: MatchRecord): boolean =>
  launcher !== undefined && connection === undefined;

/** Whether a running match's players are still waiting to be told where to go. */
export function awaitsLaunch(tx: LobbyTransaction, { match }: MatchedRoom): boolean {
  const hasJob = tx.base.get(tx.tables.launches.table, match.id) !== undefined;
  return awaitsPlugin(match) || (hasJob && hasLaunchHook(tx));
}

/** Whether a game may exist for the match. An `onMatch` that is still running may have started one. */
export function mayHaveLaunched(tx: LobbyTransaction, room: MatchedRoom): boolean {
  const job = tx.base.get(tx.tables.launches.table, room.match.id);
  return !awaitsLaunch(tx, room) || job?.owner !== undefined;
}

/** Whether a match's game is known to be there for its players. */
export function isGameUp(
  { base, tables, matchHooks }: LobbyTransaction,
  { match }: MatchedRoom,
): boolean {
  if (match.launcher === undefined) return base.get(tables.launches.table, match.id) === undefined;
  const { launches } = matchHooks.get(match.launcher) ?? {};
  return !awaitsPlugin(match) && (launches?.isUp?.(base, match.id) ?? true);
}

/** The game is there after all, so those who left while that was in doubt have quit it. */
export function confirmGame(tx: LobbyTransaction, matchId: string): void {
  const room = tx.match(matchId);
  if (room?.match.unjudged) tx.putMatch(blameUnjudged(tx, room));
}

function hasLaunchHook({ partition, tables }: LobbyTransaction): boolean {
  const hook = partition.records.get(tables.hooks, LAUNCH_HOOK);
  return hook !== undefined && !hook.isMissing;
}

/** Whether so many matches await their launch that no more should be made. */
export function isBacklogged(tx: LobbyTransaction): boolean {
  const { partition, tables, settings } = tx;
  return (
    partition.records.count(tables.launches.table) >= settings.launch.backlog && hasLaunchHook(tx)
  );
}
