import { isDeepStrictEqual } from 'node:util';
import { LobbyError, type MatchResult } from '@lobby-sdk/core';
import { inBoth, quote } from '@lobby-sdk/core/internal';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { callMatchHooks } from '../plugins/match-hooks.js';
import { refill } from '../rooms/refill.js';
import type { RoomLayout } from '../rooms/room.js';
import { emptyRoom } from '../rooms/seats.js';
import { layoutTakes } from '../rooms/teams.js';
import { dropStages } from '../stage-runner/runner.js';
import { isTakenBy } from '../tickets/join.js';
import { announceRemoval } from '../tickets/removal.js';
import { waitAgain } from '../tickets/requeue.js';
import { onlyPlayers, type RemovalReason, type TicketRecord } from '../tickets/ticket.js';
import { blameUnjudged, judgeCancelled } from './blame.js';
import { trimHistory, withoutAddedLists } from './history.js';
import { awaitsLaunch } from './launch.js';
import { withMatch, type MatchedRoom, type MatchRecord } from './match.js';
import { hasEqualSides } from './rated.js';
import { resolveResult, type ParsedReport } from './result.js';
import { rememberSelfPlay } from './self-play.js';

const FALSE_START_MS = 1000;
const FREE_FALSE_STARTS = 3;

/** How a match is called off. */
export interface Cancellation {
  readonly reason: string;
  /** Whether its tickets wait again, with their age. */
  readonly requeue?: boolean;
  /** How long they rest first. */
  readonly restMs?: number;
  /** Where there are servers. A ticket that can play in one of these is limited to them. */
  readonly regions?: readonly string[];
  /** Players who are removed even so, each with their reason. It lists whole tickets. */
  readonly except?: ReadonlyMap<string, RemovalReason>;
}

export function finish(tx: LobbyTransaction, matchId: string, report: ParsedReport): MatchedRoom {
  const room = requireMatch(tx, matchId, 'finish', 'running', 'released', 'finished');
  const result = resolveResult(report, room);
  if (room.match.state !== 'finished') return finishMatch(tx, room, result);
  if (isDeepStrictEqual(result, room.match.result)) return room;
  const message = `the match ${quote(matchId)} already finished with another result, which stands.`;
  throw new LobbyError('RESULT_CONFLICT', message);
}

export function finishMatch(
  tx: LobbyTransaction,
  played: MatchedRoom,
  result?: MatchResult,
): MatchedRoom {
  const room = blameUnjudged(tx, played);
  const { id, rated, backfilled } = room.match;
  // Backfill can make a short match uneven after it began.
  const isRated = rated && result?.ranks !== undefined && (!backfilled || hasEqualSides(room));
  const ended = withMatch(room, { state: 'finished', rated: isRated, result, endedAt: tx.now });
  // This process's own launch is let be, so that onMatch runs even if a listener finished first.
  const launch = tx.base.get(tx.tables.launches.table, id);
  if (launch && launch.owner !== tx.partition.processId) tx.base.cancelJob(tx.tables.launches, id);
  tx.emit({ type: 'finished', matchId: id });
  archive(tx, room, ended, 'result');
  refill(tx, room.mode);
  return ended;
}

export function cancel(tx: LobbyTransaction, matchId: string, cancellation: Cancellation): void {
  const room = requireMatch(tx, matchId, 'cancel', 'preparing', 'running', 'released', 'cancelled');
  if (room.match.state !== 'cancelled') cancelMatch(tx, room, cancellation);
}

export function cancelMatch(
  tx: LobbyTransaction,
  before: MatchedRoom,
  cancellation: Cancellation,
): void {
  const { reason, requeue, restMs, except, regions } = cancellation;
  const room = judgeCancelled(tx, before, reason);
  const { id, state } = room.match;
  const isLaunched = state !== 'preparing' && reason !== 'launch-failed' && !awaitsLaunch(tx, room);
  const launched = isLaunched && { wasLaunched: true as const };
  tx.base.cancelJob(tx.tables.launches, id);
  if (state === 'preparing') dropStages(tx, id);
  tx.emit({ type: 'cancelled', matchId: id });
  archive(
    tx,
    room,
    withMatch(room, { state: 'cancelled', rated: false, reason, endedAt: tx.now, ...launched }),
    'cancel',
  );
  if (state === 'released') return;

  // Players who chose their room never asked to be matched with strangers.
  const waitsAgain = requeue && room.hostedUntil === undefined;
  const modes = new Set([room.mode]);
  for (const ticket of room.tickets) {
    if (except?.has(ticket.players[0]!.id)) removeTicket(tx, ticket, except);
    else if (!waitsAgain || isBroken(room.match, ticket) || !fitsAnyMode(tx, ticket))
      announceRemoval(tx, ticket, 'cancelled');
    else {
      requeueTicket(tx, regions ? limitedTo(tx, ticket, regions) : ticket, room.match, restMs);
      for (const mode of ticket.modes) modes.add(mode);
    }
  }
  for (const mode of modes) refill(tx, mode);
}

/** One event for each reason, since a party's members may go for different ones. */
function removeTicket(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  reasons: ReadonlyMap<string, RemovalReason>,
): void {
  for (const reason of new Set(ticket.players.map(({ id }) => reasons.get(id)!))) {
    const part = onlyPlayers(ticket, (id) => reasons.get(id) === reason);
    announceRemoval(tx, part, reason);
  }
}

function limitedTo(
  tx: LobbyTransaction,
  ticket: TicketRecord,
  allowed: readonly string[],
): TicketRecord {
  const regions = inBoth(ticket.regions ?? allowed, allowed);
  const limited = { ...ticket, regions };
  const canPlay = regions.length > 0 && ticket.modes.every((mode) => isTakenBy(tx, mode, limited));
  return canPlay ? limited : ticket;
}

// A party is never split, so what is left of one does not wait again.
function isBroken({ parties }: MatchRecord, { players }: TicketRecord): boolean {
  const party = parties?.find((ids) => ids.includes(players[0]!.id));
  return party !== undefined && party.length > players.length;
}

// A drop-in match forgets its parties, and what is left of one that played itself may be too large for a team.
function fitsAnyMode({ settings }: LobbyTransaction, { modes, players }: TicketRecord): boolean {
  const takesIt = (layout: RoomLayout): boolean => layoutTakes(layout, players.length);
  return modes.some((name) => settings.modes.get(name)?.layouts.some(takesIt) ?? true);
}

// Time in the match was not time spent waiting for one, so it does not run the ticket out.
function requeueTicket(
  tx: LobbyTransaction,
  { enteredAt, ...old }: TicketRecord,
  { formedAt, startedAt, state }: MatchRecord,
  restMs?: number,
): void {
  const isFalseStart = state === 'running' && tx.now - startedAt < FALSE_START_MS;
  const falseStarts = isFalseStart ? (old.falseStarts ?? 0) + 1 : 0;
  const spentMs = tx.now - (enteredAt ?? formedAt ?? startedAt);
  const playedMs = (old.playedMs ?? 0) + spentMs || undefined;
  const ticket = { ...old, expiresAt: old.expiresAt + spentMs, playedMs, falseStarts };
  // A game that requeues every match at once would otherwise never give the event loop back.
  const pauseMs = restMs ?? (falseStarts > FREE_FALSE_STARTS ? FALSE_START_MS : undefined);
  waitAgain(tx, ticket, pauseMs);
}

function archive(
  tx: LobbyTransaction,
  room: MatchedRoom,
  final: MatchedRoom,
  outcome: 'result' | 'cancel',
): void {
  const ended = withoutAddedLists(final);
  const { base, tables } = tx;
  const { id, state } = room.match;
  if (state === 'released') base.delete(tables.released, id);
  else {
    emptyRoom(tx, room);
    rememberSelfPlay(tx, room);
  }
  trimHistory(tx, tables.ended);
  base.put(tables.ended, id, ended);
  tables.outcomes.report(outcome, ended);
  callMatchHooks(tx, 'onMatchEnd', ended);
}

const WRONG_STATE = {
  preparing: ['MATCH_NOT_STARTED', 'it is still in its stages'],
  running: ['MATCH_IN_PROGRESS', 'it is running'],
  released: ['MATCH_RELEASED', 'its players were released'],
  finished: ['MATCH_FINISHED', 'it has finished'],
  cancelled: ['MATCH_CANCELLED', 'it was cancelled'],
} as const;

/** The match, if it is in one of the states in which `verb` makes sense. */
export function requireMatch(
  tx: LobbyTransaction,
  matchId: string,
  verb: string,
  ...states: (keyof typeof WRONG_STATE)[]
): MatchedRoom {
  const room = tx.match(matchId);
  if (!room) {
    const message = `there is no match ${quote(matchId)} to ${verb}. Pass match.id; an ended match is kept only for historyMs and historySize.`;
    throw new LobbyError('MATCH_NOT_FOUND', message);
  }
  const { state, reason } = room.match;
  if (states.includes(state)) return room;
  const [code, why] = WRONG_STATE[state];
  throw new LobbyError(
    code,
    `cannot ${verb} the match ${quote(matchId)}: ${why}${reason ? ` (${reason})` : ''}.`,
  );
}
