import { LAUNCH_HOOK } from '../plugins/records.js';
import type { LobbyState } from '../state.js';
import { jobs, tables } from '../tables.js';
import type { LobbyTransaction } from '../transaction.js';
import type { MatchRecord } from './match-record.js';
import type { MatchedRoom } from './match.js';

/** The plugins that launch matches on other processes, and not on this one. */
export function foreignLaunchers(lobby: LobbyState): string[] {
  return [...lobby.entries(tables.plugins)]
    .filter(
      ([name, { launches, isMissing }]) =>
        launches && !isMissing && !lobby.parts.matchHooks.has(name),
    )
    .map(([name]) => name);
}

export const awaitsPlugin = ({ launcher, connection }: MatchRecord): boolean =>
  launcher !== undefined && connection === undefined;

/** Whether a running match's players are still waiting to be told where to go. */
export function awaitsLaunch(lobby: LobbyState, { match }: MatchedRoom): boolean {
  const hasJob = lobby.get(jobs.launches.table, match.id) !== undefined;
  return awaitsPlugin(match) || (hasJob && hasLaunchHook(lobby));
}

/** Whether a game may exist for the match. An `onMatch` that is still running may have started one. */
export function mayHaveLaunched(lobby: LobbyState, room: MatchedRoom): boolean {
  const job = lobby.get(jobs.launches.table, room.match.id);
  return !awaitsLaunch(lobby, room) || job?.owner !== undefined;
}

/** Whether a match's game is known to be there for its players. */
export function isGameUp(tx: LobbyTransaction, { match }: MatchedRoom): boolean {
  if (match.launcher === undefined) return tx.get(jobs.launches.table, match.id) === undefined;
  const { launches } = tx.parts.matchHooks.get(match.launcher) ?? {};
  return !awaitsPlugin(match) && (launches?.isUp?.(tx, match.id) ?? true);
}

function hasLaunchHook(lobby: LobbyState): boolean {
  const hook = lobby.get(tables.hooks, LAUNCH_HOOK);
  return hook !== undefined && !hook.isMissing;
}

/** Whether so many matches await their launch that no more should be made. */
export function isBacklogged(lobby: LobbyState): boolean {
  const { settings } = lobby;
  return lobby.count(jobs.launches.table) >= settings.launch.backlog && hasLaunchHook(lobby);
}
