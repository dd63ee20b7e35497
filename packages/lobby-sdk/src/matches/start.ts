import { sharedRegion } from '@lobby-sdk/core';
import { DEFAULT_MATCH_TTL_MS } from '../lobby/settings.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { callMatchHooks } from '../plugins/match-hooks.js';
import { occupied, type RoomRecord } from '../rooms/room.js';
import { splitIntoTeams } from '../rooms/teams.js';
import { beginStages } from '../stage-runner/runner.js';
import { requestLaunch } from './launch.js';
import { withMatch, type MatchedRoom, type MatchRecord } from './match.js';
import { isContest, rankerOf, wasMatchmade } from './rated.js';
import { findSelfPlay } from './self-play.js';
import { drawSides } from './sides.js';

/** What a strategy decided about a match, beyond who is in it. */
export type Lineup = Partial<
  Pick<MatchRecord, 'teams' | 'roles' | 'region' | 'quality' | 'rated' | 'open'>
>;

/** Stores a room as having the players that it will start with, and sets its match going. */
export function formMatch(tx: LobbyTransaction, room: RoomRecord, lineup?: Lineup): MatchedRoom {
  const mode = tx.settings.modes.get(room.mode);
  const hasStages = mode !== undefined && mode.stages.length > 0;

  const match: MatchRecord = {
    id: tx.base.newId(),
    state: hasStages ? 'preparing' : 'running',
    seed: Math.floor(tx.base.random() * 2 ** 32),
    // Drop-in players could leave before a loss.
    rated: !mode?.dropIn && wasMatchmade(room),
    startedAt: tx.now,
    expiresAt: mode?.dropIn ? undefined : tx.now + (mode?.matchTtlMs ?? DEFAULT_MATCH_TTL_MS),
    teams:
      lineup?.teams ??
      (room.teams &&
        splitIntoTeams(room.tickets, room.teams, !mode?.dropIn && room.hostedUntil === undefined)),
  };
  if (lineup) Object.assign(match, lineup, { teams: match.teams });
  const region = match.region ?? sharedRegion(room.tickets);
  if (region !== undefined) Object.assign(match, { region });
  if (mode?.dropIn) Object.assign(match, { open: lineup?.open ?? true, dropIn: true });
  else if (mode?.backfill) Object.assign(match, { open: lineup?.open ?? true });

  let formed = occupied(room, room.tickets, room.seated, match);
  if (mode?.drawSides && room.hostedUntil === undefined) formed = drawSides(formed);
  const selfPlay = findSelfPlay(tx, formed);
  if (selfPlay) formed = withMatch(formed, { selfPlay, rated: false });
  else if (match.rated && !isContest(tx, formed)) formed = withMatch(formed, { rated: false });
  // One more player would make a short match uneven and so unrated, which a loser could arrange.
  const isShortAndRanked =
    formed.match.rated && room.seated < room.capacity && rankerOf(tx, room.mode);
  if (match.open && room.teams && isShortAndRanked) formed = withMatch(formed, { open: false });
  tx.putRoom(formed);
  if (hasStages) tx.emit({ type: 'preparing', matchId: match.id });
  if (hasStages) beginStages(tx, formed);
  else announceStart(tx, formed);
  return formed;
}

/** Starts a match whose stages are over. */
export function startMatch(tx: LobbyTransaction, room: MatchedRoom): void {
  const { startedAt, expiresAt } = room.match;
  const running = withMatch(room, {
    state: 'running',
    formedAt: startedAt,
    startedAt: tx.now,
    expiresAt: expiresAt && expiresAt + tx.now - startedAt,
  });
  tx.putRoom(running);
  announceStart(tx, running);
}

function announceStart(tx: LobbyTransaction, room: MatchedRoom): void {
  tx.emit({ type: 'started', matchId: room.match.id });
  const launching = requestLaunch(tx, room);
  callMatchHooks(tx, 'onMatchStart', launching);
}
