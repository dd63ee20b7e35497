import type { Job, JobRecord } from '@lobby-sdk/core';
import { launchBy, ownLauncher } from '../../commands/matches/launch.js';
import { expireMatch } from '../../commands/matches/release.js';
import { PastPlayers } from '../../model/matches/history.js';
import type { SelfPlayer } from '../../model/matches/match-record.js';
import type { MatchedRoom } from '../../model/matches/match.js';
import type { LobbyState } from '../../model/state.js';
import { jobs, tables } from '../../model/tables.js';
import type { LobbyTable } from '../../model/transaction.js';

/**
 * A live process with `onMatch` claims a launch job at once. If a job is unclaimed for this long,
 * there is no such process.
 */
const TAKE_OVER_MS = 5000;

export function endedTable(lobby: LobbyState): LobbyTable<MatchedRoom, PastPlayers> {
  return {
    ...tables.ended,
    index: () => new PastPlayers(() => lobby.entries(tables.ended)),
    deadline: {
      dueAt: ({ match }) => match.endedAt! + lobby.settings.historyMs,
      onDue: (tx, _room, matchId) => tx.delete(tables.ended, matchId),
    },
  };
}

export function releasedTable(lobby: LobbyState): LobbyTable<MatchedRoom, PastPlayers> {
  return {
    ...tables.released,
    index: () => new PastPlayers(() => lobby.entries(tables.released)),
    deadline: {
      dueAt: ({ match }) => match.expiresAt,
      setAt: ({ match }) => match.startedAt,
      onDue: (tx, room) => expireMatch(tx, room),
    },
  };
}

export function selfPlayerTable(lobby: LobbyState): LobbyTable<SelfPlayer> {
  return {
    ...tables.selfPlayers,
    deadline: {
      dueAt: ({ at }) => at + lobby.settings.historyMs,
      onDue(tx, record, playerId) {
        if (!tx.placeOf(playerId)) tx.delete(tables.selfPlayers, playerId);
        else tx.put(tables.selfPlayers, playerId, { ...record, at: tx.now });
      },
    },
  };
}

/**
 * The table of `onMatch` jobs, for a process that launches matches with a plugin instead. It hands
 * the plugin any match that the last process with `onMatch` left unlaunched.
 */
export function strandedLaunchTable(launches: Job<null>): LobbyTable<JobRecord<null>> {
  const { name, owner } = launches.table;
  return {
    name,
    owner,
    deadline: {
      dueAt: (job) =>
        job.owner === undefined ? (job.retryAt ?? job.createdAt) + TAKE_OVER_MS : undefined,
      onDue(tx, _job, matchId) {
        const room = tx.match(matchId);
        const launcher = room?.match.state === 'running' ? ownLauncher(tx, room.mode) : undefined;
        if (launcher === undefined) return;
        tx.cancelJob(jobs.launches, matchId);
        launchBy(tx, launcher, room!);
      },
    },
  };
}
