import type { Json } from '@lobby-sdk/core';
import { copyJson } from '@lobby-sdk/core/internal';
import { foreignLaunchers } from '../../model/matches/launching.js';
import { requireMatch } from '../../model/matches/lookup.js';
import { withMatch, type MatchedRoom } from '../../model/matches/match.js';
import { LAUNCH_HOOK } from '../../model/plugins/records.js';
import type { LobbyState } from '../../model/state.js';
import { jobs, tables } from '../../model/tables.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { probeForHook } from '../announcements.js';
import { blameUnjudged } from './blame.js';

/** Hands a match that has just started to whatever launches its mode: a plugin, or else `onMatch`. */
export function requestLaunch(tx: LobbyTransaction, room: MatchedRoom): void {
  const { settings } = tx;
  const launcher = ownLauncher(tx, room.mode) ?? foreignLauncher(tx, room.mode);
  if (launcher !== undefined) return launchBy(tx, launcher, room);
  // A process without background work counts on a worker, which may not have started yet.
  if (settings.onMatch || !settings.background || tx.get(tables.hooks, LAUNCH_HOOK))
    tx.startJob(jobs.launches, room.match.id, null);
  if (!settings.onMatch) probeForHook(tx, tables.hooks, LAUNCH_HOOK);
}

export function ownLauncher(
  { parts: { launchers } }: LobbyState,
  mode: string,
): string | undefined {
  return launchers.size === 0 ? undefined : launchers.get(mode);
}

/**
 * The plugin of another process that launches this mode. A process with `onMatch` uses that
 * instead, so that each match is launched exactly once while a deploy swaps one for the other.
 */
function foreignLauncher(tx: LobbyTransaction, mode: string): string | undefined {
  if (tx.settings.onMatch) return undefined;
  if (tx.count(tables.plugins) === 0) return undefined;
  return foreignLaunchers(tx).find((name) =>
    tx.get(tables.plugins, name)!.launches!.includes(mode),
  );
}

export function launchBy(tx: LobbyTransaction, plugin: string, room: MatchedRoom): void {
  tx.putRoom(withMatch(room, { launcher: plugin }));
  tx.note({ type: 'hookDue', call: { plugin, hook: 'launch', matchId: room.match.id } });
}

/** Records where a match that a plugin has launched is to be played. */
export function markLaunched(tx: LobbyTransaction, matchId: string, connection: Json): void {
  const room = requireMatch(tx, matchId, 'launch', 'running', 'released');
  tx.putMatch(blameUnjudged(tx, withMatch(room, { connection: copyJson(connection) })));
  tx.emit({ type: 'launched', matchId });
}
