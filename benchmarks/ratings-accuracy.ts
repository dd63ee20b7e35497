// Log loss of predict-then-update on real results, beside the npm libraries at their defaults.
//
// Matches from 1980 on are scored, and `fit` sees only the years before. A draw counts as half a
// win, and a race is scored pair by pair. The default rows give no system dates or home ground,
// because the peers take neither; the fitted rows use both. The data folder is the first argument.
//
// Log losses are compared at four decimals.
//
// Football: martj42/international_results (CC0 1.0). Formula 1: F1DB (CC BY 4.0).
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import glicko from 'glicko2';
import * as ratings from 'lobby-sdk/ratings';
import type { PastMatch, Rating, RatingSystem } from 'lobby-sdk/ratings';
import * as openskill from 'openskill';
import * as trueskill from 'ts-trueskill';

const folder = process.argv[2] ?? '../shared/data';
const SCORED_FROM = Date.parse('1980-01-01');
const FITTED_FROM = Date.parse('1960-01-01');
const TARGET_GAIN = 0.02;

const read = (file: string) => readFileSync(join(folder, file), 'utf8');

function football(): PastMatch[] {
  const rows = parse<Record<string, string>>(read('football-to-1999.csv'), { columns: true });
  return rows.map((row) => ({
    teams: [[row.home!], [row.away!]],
    ranks: [-Number(row.home_score), -Number(row.away_score)],
    at: Date.parse(row.date!),
    home: row.neutral === '1' ? undefined : 0,
  }));
}

function formulaOne(): PastMatch[] {
  const lines = read('f1-to-1999.jsonl').trim().split('\n');
  return lines.map((line) => {
    const race = JSON.parse(line) as { date: string; players: string[]; ranks: number[] };
    return { teams: race.players.map((id) => [id]), ranks: race.ranks, at: Date.parse(race.date) };
  });
}

// A peer behind our contract, so that one function scores everyone. These data have no teams.
function peer(
  start: Rating,
  rate: (players: Rating[], ranks: number[]) => Rating[],
  chance: (first: Rating, second: Rating) => number,
): RatingSystem {
  return {
    initial: () => start,
    age: (rating) => rating,
    rate: (teams, { ranks }) => rate(teams.flat(), [...ranks]).map((rating) => [rating]),
    predict(teams) {
      const share = chance(teams[0]![0]!, teams[1]![0]!);
      return [share, 1 - share];
    },
  };
}

const score = (own: number, other: number) => (Math.sign(other - own) + 1) / 2;
const eloChance = (a: Rating, b: Rating) => 1 / (1 + 10 ** ((b.rating - a.rating) / 400));
const gaussian = ({ rating, deviation }: Rating) => ({ mu: rating, sigma: deviation });
const fromGaussian = ([player]: { mu: number; sigma: number }[]) => ({
  rating: player!.mu,
  deviation: player!.sigma,
});
const graph = new trueskill.TrueSkill();
const graphTeam = ({ rating, deviation }: Rating) => [new trueskill.Rating(rating, deviation)];
const glickoPlayers = (players: Rating[], ranking = new glicko.Glicko2()) =>
  players.map((player) => ranking.makePlayer(player.rating, player.deviation, player.volatility));
const paperStart = { rating: 25, deviation: 25 / 3 };

const contests = [
  {
    create: ratings.elo,
    peerName: 'plain Elo, K = 32',
    peer: peer(
      { rating: 1500, deviation: 0 },
      (players, ranks) =>
        players.map((player, own) => {
          const surprises = players.map(
            (other, index) => score(ranks[own]!, ranks[index]!) - eloChance(player, other),
          );
          const mean = surprises.reduce((sum, value) => sum + value) / (players.length - 1);
          return { rating: player.rating + 32 * mean, deviation: 0 };
        }),
      eloChance,
    ),
  },
  {
    create: ratings.glicko2,
    peerName: 'glicko2',
    peer: peer(
      { rating: 1500, deviation: 350, volatility: 0.06 },
      (before, ranks) => {
        const ranking = new glicko.Glicko2();
        const players = glickoPlayers(before, ranking);
        ranking.updateRatings(
          players.flatMap((player, own) =>
            players
              .slice(0, own)
              .map((other, at) => [player, other, score(ranks[own]!, ranks[at]!)]),
          ),
        );
        return players.map((player) => ({
          rating: player.getRating(),
          deviation: player.getRd(),
          volatility: player.getVol(),
        }));
      },
      (...pair) => {
        const [first, second] = glickoPlayers(pair);
        return first.predict(second);
      },
    ),
  },
  {
    create: ratings.openSkill,
    peerName: 'openskill',
    peer: peer(
      paperStart,
      (players, rank) =>
        openskill
          .rate(
            players.map((player) => [gaussian(player)]),
            { rank },
          )
          .map(fromGaussian),
      (a, b) => openskill.predictWin([[gaussian(a)], [gaussian(b)]])[0]!,
    ),
  },
  {
    create: ratings.factorGraph,
    peerName: 'ts-trueskill',
    peer: peer(
      paperStart,
      (players, ranks) => graph.rate(players.map(graphTeam), ranks).map(fromGaussian),
      (a, b) => graph.winProbability(graphTeam(a), graphTeam(b)),
    ),
  },
];

function compare(title: string, history: PastMatch[]): void {
  const warmUp = history.findIndex((match) => match.at! >= SCORED_FROM);
  const earlier = history.slice(0, warmUp);
  const fitting = { warmUp: earlier.findIndex((match) => match.at! >= FITTED_FROM) };
  const bare = history.map(({ teams, ranks }) => ({ teams, ranks }));
  const round = (value: number) => Number(value.toFixed(4));

  const rows = contests.map(({ create, peer, peerName }) => {
    const own = ratings.evaluate(create(), bare, { warmUp }).logLoss;
    const theirs = ratings.evaluate(peer, bare, { warmUp }).logLoss;
    const { system, advantage } = ratings.fit(create, earlier, fitting);
    return {
      system: `${create.name}()`,
      default: round(own),
      peer: peerName,
      'peer default': round(theirs),
      'no worse': round(own) <= round(theirs),
      'default, with dates': round(ratings.evaluate(create(), history, { warmUp }).logLoss),
      fitted: round(ratings.evaluate(system, history, { warmUp, advantage }).logLoss),
    };
  });
  const gain =
    Math.min(...rows.map((row) => row['peer default'])) -
    Math.min(...rows.map((row) => row.fitted));
  console.log(`${title}: ${history.length - warmUp} matches scored`);
  console.table(rows);
  const verdict = gain >= TARGET_GAIN ? 'met' : 'missed';
  console.log(`Best fitted beats best peer by ${round(gain)}; target ${TARGET_GAIN}, ${verdict}\n`);
}

if (existsSync(folder)) {
  compare('Football', football());
  compare('Formula 1', formulaOne());
} else console.log(`Skipped: there is no data in ${folder}. Pass the folder as an argument.`);
