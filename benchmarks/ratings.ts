// Matches rated per second, beside the npm library of the same model.
//
// Both sides rate the same 256 seeded matches in turn, from ratings that already exist, and ours
// checks its input. The glicko2 package changes its players in place and has no teams. To be fair to
// it, it skips `updateRatings`, which visits every player it knows: each player is reset, given its
// results and updated directly, and in 5v5 meets one opponent with the other team's mean rating.
import glicko from 'glicko2';
import { elo, factorGraph, glicko2, openSkill, type RatingSystem } from 'lobby-sdk/ratings';
import * as openskill from 'openskill';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { Bench } from 'tinybench';
import { Rating, TrueSkill } from 'ts-trueskill';

const MATCHES = 256;
const TO_PAPER_SCALE = 25 / 3 / 350;
const generator = xoroshiro128plus(1);
const random = () => uniformFloat64(generator);

function makeMatch(teamCount: number, size: number) {
  const player = () => ({ rating: 1200 + 600 * random(), deviation: 60 + 200 * random() });
  const teams = Array.from({ length: teamCount }, () => Array.from({ length: size }, player));
  const form = teams.map((team) => team[0]!.rating + 600 * random());
  return { teams, ranks: form.map((own) => form.filter((other) => other > own).length) };
}
type Match = ReturnType<typeof makeMatch>;
type Rater = (match: Match) => () => unknown;

const ours =
  (system: RatingSystem): Rater =>
  ({ teams, ranks }) =>
  () =>
    system.rate(teams, { ranks });

const onPaperScale = (match: Match) =>
  match.teams.map((team) =>
    team.map(({ rating, deviation }) => ({
      mu: 25 + (rating - 1500) * TO_PAPER_SCALE,
      sigma: deviation * TO_PAPER_SCALE,
    })),
  );

const glickoPeer: Rater = ({ teams, ranks }) => {
  const ranking = new glicko.Glicko2();
  const players = teams.map((team) => team.map(() => ranking.makePlayer()));
  const opponents = players.map((team) => (team.length > 1 ? ranking.makePlayer() : team[0]));
  return () => {
    for (let side = 0; side < teams.length; side++) {
      const team = teams[side]!;
      let ratings = 0;
      let variances = 0;
      for (let seat = 0; seat < team.length; seat++) {
        const { rating, deviation } = team[seat]!;
        const player = players[side]![seat];
        player.setRating(rating);
        player.setRd(deviation);
        player.setVol(0.06);
        player.adv_ranks = [];
        player.adv_rds = [];
        player.outcomes = [];
        ratings += rating;
        variances += deviation * deviation;
      }
      if (team.length === 1) continue;
      opponents[side].setRating(ratings / team.length);
      opponents[side].setRd(Math.sqrt(variances / team.length));
    }
    for (let side = 0; side < teams.length; side++) {
      for (let other = 0; other < teams.length; other++) {
        if (other === side) continue;
        const score = ranks[side]! < ranks[other]! ? 1 : 0;
        for (const player of players[side]!) player.addResult(opponents[other], score);
      }
    }
    for (const team of players) for (const player of team) player.update_rank();
    return players;
  };
};

const openskillPeer: Rater = (match) => {
  const teams = onPaperScale(match);
  return () => openskill.rate(teams, { rank: match.ranks });
};

const trueskill = new TrueSkill();
const trueskillPeer: Rater = (match) => {
  const teams = onPaperScale(match).map((team) => team.map((p) => new Rating(p.mu, p.sigma)));
  return () => trueskill.rate(teams, match.ranks);
};

let kept: unknown;
function perSecond(rater: Rater, matches: Match[]): number {
  const calls = matches.map(rater);
  // Many matches to a sample, so that reading the timer is no part of the figure.
  const perSample = matches[0]!.teams.length > 2 ? 4 : MATCHES;
  let next = 0;
  const bench = new Bench({ time: 700, warmupTime: 300, iterations: 8, warmupIterations: 2 });
  bench.add('rate', () => {
    for (let done = 0; done < perSample; done++) kept = calls[next++ % MATCHES]!();
  });
  const { result } = bench.runSync()[0]!;
  if (result.state !== 'completed' || !kept) throw new Error(`The run ended as ${result.state}`);
  return Math.round((perSample * 1000) / result.latency.p50);
}

const shapes = { '1v1': [2, 1], '5v5': [2, 5], '100 players': [100, 1] } as const;
const contests = [
  { name: 'glicko2()', system: glicko2(), peer: 'glicko2', rater: glickoPeer, target: 2 },
  { name: 'openSkill()', system: openSkill(), peer: 'openskill', rater: openskillPeer, target: 5 },
  {
    name: 'factorGraph()',
    system: factorGraph(),
    peer: 'ts-trueskill',
    rater: trueskillPeer,
    target: 20,
  },
  { name: 'elo()', system: elo() },
];

const rows = contests.flatMap(({ name, system, peer, rater, target }) =>
  Object.entries(shapes).map(([shape, [teams, size]]) => {
    const matches = Array.from({ length: MATCHES }, () => makeMatch(teams, size));
    const own = perSecond(ours(system), matches);
    const row = { system: name, shape, 'matches/s': own };
    if (!rater) return row;
    const theirs = perSecond(rater, matches);
    const ratio = Number((own / theirs).toFixed(1));
    return { ...row, peer, 'peer matches/s': theirs, ratio, target, met: own / theirs >= target };
  }),
);
console.table(rows);
