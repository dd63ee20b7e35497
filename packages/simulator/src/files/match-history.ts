import { quote } from '@lobby-sdk/core/internal';
import type { PastMatch } from 'lobby-sdk/ratings';
import { z } from 'zod';
import type { FileOptions } from '../config/config.js';
import { Numbers } from './numbers.js';
import { Sheet, type Column } from './sheet.js';
import { spellingsOf } from './spelling.js';
import { readTimes, TIME_KEYS } from './times.js';

const SIDES = [
  ['home', 'hometeam', 'team1', 'player1', 'white'],
  ['away', 'awayteam', 'team2', 'player2', 'black'],
];
const SCORES = SIDES.map((keys, side) => [...keys.map((key) => `${key}score`), `score${side + 1}`]);
const WINNER_AND_LOSER = [['winner'], ['loser']];
const TEAMS = ['teams', 'players'];

const id = z.string().or(z.number()).transform(String);
const teamsSchema = z.array(id.transform((player) => [player]).or(z.array(id).min(1))).min(2);
const numbersSchema = z.array(
  z.number().or(
    z
      .string()
      .regex(/^-?\d+(\.\d+)?$/)
      .transform(Number),
  ),
);

/** Reads a history, oldest first. */
export async function readMatchHistory(path: string, options: FileOptions): Promise<PastMatch[]> {
  const sheet: Sheet = await Sheet.read(path, {
    accepts: (has) =>
      [...SIDES, ...SCORES].every(has) ||
      WINNER_AND_LOSER.every(has) ||
      (has(TEAMS) && has(['ranks', 'scores'])),
    needs:
      'the columns home, away, home_score and away_score; or winner and loser; or, in JSON Lines, players or teams with ranks',
  });
  const time = sheet.column(TIME_KEYS);
  const scores = SCORES.map((keys) => sheet.column(keys));
  const numbers = new Numbers(sheet, [...scores, time], options.decimal);
  const times = time && readTimes(sheet, time, numbers, options);
  const readRow = listReader(sheet) ?? pairReader(sheet, numbers, scores);

  const history = sheet.lines.map((line, row) => {
    const match = readRow(row);
    const seen = new Set<string>();
    const twice = match.teams.flat().find((player) => seen.size === seen.add(player).size);
    if (twice !== undefined) sheet.fail(line, `${quote(twice)} appears twice in one match`);
    return { ...match, at: times?.[row] };
  });
  // Ids are exact, since "Ab" and "aB" may well be two accounts.
  const alike = spellingsOf(history.flatMap(({ teams }) => teams.flat())).find(
    ({ length }) => length > 1,
  );
  if (alike)
    options.onNote?.(
      `${alike
        .slice(0, 2)
        .map(([name]) => quote(name))
        .join(' and ')} count as two players. If they are one, spell them alike.`,
    );
  if (!times) return history;
  // Matches of one day keep the file's order, which in a file that is newest first is backwards.
  if (times.at(-1)! < times[0]!) history.reverse();
  return history.sort((a, b) => a.at! - b.at!);
}

/** For rows that list any number of players or teams. */
function listReader(sheet: Sheet): ((row: number) => PastMatch) | undefined {
  const [teamColumn, resultColumn] = [sheet.column(TEAMS), sheet.column(['ranks', 'scores'])];
  if (!teamColumn || !resultColumn) return undefined;
  const areScores = !sheet.column(['ranks']);
  const homeColumn = sheet.optional(['home']);
  const listIn = <List>(schema: z.ZodType<List>, column: Column, row: number, what: string): List =>
    schema.safeParse(sheet.required(column.cells[row], column, row)).data ??
    sheet.failAt(column, row, `is not a JSON list of ${what}`);

  return (row) => {
    const teams = listIn(teamsSchema, teamColumn, row, 'two or more players or teams');
    const results = listIn(numbersSchema, resultColumn, row, 'numbers');
    if (results.length !== teams.length)
      sheet.failAt(resultColumn, row, `needs one number for each of the ${teams.length} sides`);
    const home = homeColumn?.cells[row] as number | undefined;
    if (home !== undefined && !(Number.isInteger(home) && teams[home]))
      sheet.failAt(homeColumn!, row, 'is not the index of a team');
    return { teams, ranks: areScores ? results.map((score) => -score) : results, home };
  };
}

/** For rows with a column for each of two sides. */
function pairReader(
  sheet: Sheet,
  numbers: Numbers,
  scores: readonly (Column | undefined)[],
): (row: number) => PastMatch {
  const isScored = [...SIDES, ...SCORES].every((keys) => sheet.column(keys));
  const sides = (isScored ? SIDES : WINNER_AND_LOSER).map((keys) => sheet.column(keys)!);
  const neutral = sheet.optional(['neutral']);
  const isNeutral = z.stringbool();

  return (row) => {
    const teams = sides.map((column) =>
      sheet
        .required(sheet.text(column, row), column, row)
        .split('|')
        .map((player) => player.trim()),
    );
    if (!isScored) return { teams, ranks: [1, 2] };
    const ranks = scores.map((column) => -sheet.required(numbers.read(column, row), column!, row));
    const flag = isNeutral.safeParse((sheet.text(neutral, row) ?? '0').replace(/[.,]0+$/, ''));
    if (flag.error) sheet.failAt(neutral!, row, 'is neither yes nor no. Write 1 or 0');
    return { teams, ranks, home: flag.data ? undefined : 0 };
  };
}
