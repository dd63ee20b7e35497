import type { Highlight, Json, LobbyError, MatchResult } from '@lobby-sdk/core';
import { idSchema, invalidInput, jsonSchema, parseInput, quote } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { limits, recordOf } from '../limits.js';
import { rosterOf, teamIdsOf, type MatchedRoom } from './match.js';

/** What the game tells {@link Lobby.finish}. With neither ranks nor scores the match is unrated. */
export interface MatchReport {
  /**
   * Lower is better, and equal is a tie. Either one for each team in order, or by player id, where
   * teammates must agree and one of them is enough.
   */
  ranks?: readonly number[] | Record<string, number>;
  /**
   * Higher is better. Either one for each team in order, or by player id, where a team scores the
   * sum. They decide the ranks unless those are given too.
   */
  scores?: readonly number[] | Record<string, number>;
  /** Numbers about each player, by player id. */
  playerStats?: Record<string, Record<string, number>>;
  /** Numbers about each team, in order. */
  teamStats?: readonly Record<string, number>[];
  /** Moments that could be the play of the game. */
  highlights?: readonly Highlight[];
  /** The game's own JSON. */
  data?: Json;
}

export type ParsedReport = MatchReport | undefined;

// Adding 0 turns -0 into 0, as JSON does. A repeated report then equals the stored one on any
// process.
const number = z.number().transform((value) => value + 0);
const standings = z.union([
  z.array(number).max(limits.capacity),
  recordOf(number, limits.capacity),
]);
const statistics = recordOf(z.number());
const reportSchema = z.compile(
  z.strictObject({
    ranks: standings.optional(),
    scores: standings.optional(),
    playerStats: recordOf(statistics, limits.capacity).optional(),
    teamStats: z.array(statistics).max(limits.capacity).optional(),
    highlights: z
      .array(z.strictObject({ playerId: idSchema, data: z.unknown().optional() }))
      .optional(),
    data: z.unknown().optional(),
  }),
);
const reportJson = jsonSchema(limits.resultLength);

export function parseReport(given: unknown): ParsedReport {
  if (given === undefined) return undefined;
  const report = parseInput(reportSchema, given, 'result');
  const isJustRanks = report.ranks !== undefined && Object.keys(report).length === 1;
  return (isJustRanks ? report : parseInput(reportJson, report, 'result')) as MatchReport;
}

/** Checks a report against its match, and puts it in the order of the teams. */
export function resolveResult(report: ParsedReport, room: MatchedRoom): MatchResult | undefined {
  if (!report || Object.keys(report).length === 0) return undefined;
  const teams = teamIdsOf(room);
  const result = { ...report } as MatchResult;
  if (report.scores) result.scores = perTeam(room, teams, 'scores', report.scores);
  if (report.ranks) result.ranks = perTeam(room, teams, 'ranks', report.ranks);
  else if (result.scores) {
    const { scores } = result;
    result.ranks = scores.map((score) => 1 + scores.filter((other) => other > score).length);
  }
  if (report.teamStats) requireOneEach('teamStats', report.teamStats, teams);
  if (report.playerStats) requirePlayers(room, 'playerStats', Object.keys(report.playerStats));
  if (report.highlights)
    requirePlayers(
      room,
      'highlights',
      report.highlights.map(({ playerId }) => playerId),
    );
  return result;
}

type TeamIds = readonly (readonly string[])[];

function perTeam(
  room: MatchedRoom,
  teams: TeamIds,
  field: 'ranks' | 'scores',
  given: NonNullable<MatchReport['ranks']>,
): number[] {
  if (Array.isArray(given)) return requireOneEach(field, given as number[], teams);
  const byPlayer = new Map(Object.entries(given));
  requirePlayers(room, field, [...byPlayer.keys()]);
  const worst = Math.max(0, ...byPlayer.values());
  return teams.map((ids, team) => {
    const values = ids.flatMap((id) => byPlayer.get(id) ?? []);
    if (ids.length === 0) return field === 'ranks' ? worst + 1 : 0;
    if (values.length === 0)
      throw invalid(field, `It has nobody of team ${team}, such as ${quote(ids[0]!)}`);
    if (field === 'scores') return values.reduce((sum, score) => sum + score);
    if (values.every((rank) => rank === values[0])) return values[0]!;
    throw invalid(field, `The players of team ${team} have different ranks`);
  });
}

function requireOneEach<List extends readonly unknown[]>(
  field: string,
  list: List,
  teams: TeamIds,
): List {
  if (list.length === teams.length) return list;
  throw invalid(field, `It has ${list.length} entries, and the match has ${teams.length} teams`);
}

function requirePlayers(room: MatchedRoom, field: string, ids: string[]): void {
  const roster = new Set(rosterOf(room).map(({ id }) => id));
  const stranger = ids.find((id) => !roster.has(id));
  if (stranger !== undefined)
    throw invalid(field, `The player ${quote(stranger)} is not in the match`);
}

const invalid = (name: string, reason: string): LobbyError =>
  invalidInput(`result.${name}`, reason);
