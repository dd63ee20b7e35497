// Smurf and boosting detection on simulated players, through a real lobby and ladder.
//
// A subject plays with and against established players at the subject's current rating, whose true
// skill strays from it by 60 points. A team wins by Elo's formula on its summed skill over the root
// of its size. Honest newcomers have a skill of 1500 ± 250 and smurfs 2300; both start at 1500, and
// play 30 and 60 matches. One has converged when their rating first comes within 150 of their skill. Duos
// are established at 1500 and play 100 matches of 2v2: honest ones are 30 points better together,
// and in boosted ones a player of 2300 uses one of the accounts.
import { createLobby } from 'lobby-sdk';
import { elo, factorGraph, glicko2, ladder, type LadderOptions } from 'lobby-sdk/ratings';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

const NEWCOMER_MATCHES = 60;
let generator = xoroshiro128plus(1);
const random = () => uniformFloat64(generator);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

interface Career {
  convergedAfter: number;
  flaggedAfter: number;
  finalError: number;
}

/** Plays each subject's career. A subject is the true skills of one player, or of a party. */
async function simulate(
  options: LadderOptions,
  size: number,
  subjects: number[][],
  matches: number,
) {
  generator = xoroshiro128plus(2);
  const ranked = ladder(options);
  const lobby = createLobby({ capacity: 2 * size, teams: 2, plugins: [ranked] });
  let rated = () => {};
  lobby.on('ladder:rated', () => rated());
  const careers: Career[] = [];
  for (const [subject, skills] of subjects.entries()) {
    const party = skills.map((_, seat) => ({ id: `subject ${subject} ${seat}` }));
    const truth = new Map(party.map(({ id }, seat) => [id, skills[seat]!]));
    const others = Array.from({ length: 2 * size - party.length }, (_, seat) => `other ${seat}`);
    const establish = (ids: string[], rating: number) =>
      ranked.importRatings(ids.map((playerId) => ({ playerId, rating, deviation: 60 })));
    if (party.length > 1) await establish([...truth.keys()], 1500);

    const career = { convergedAfter: Infinity, flaggedAfter: Infinity, finalError: 0 };
    for (let played = 0; ; played++) {
      const { rating, flags } = await ranked.get(party[0]!.id);
      career.finalError = Math.round(Math.abs(rating - skills[0]!));
      if (career.finalError < 150) career.convergedAfter = Math.min(career.convergedAfter, played);
      if (flags.includes(party.length > 1 ? 'boosting' : 'smurf'))
        career.flaggedAfter = Math.min(career.flaggedAfter, played);
      if (played === matches) break;

      await establish(others, rating);
      for (const id of others) truth.set(id, rating + 60 * normal());
      await lobby.join(party);
      await Promise.all(others.map((id) => lobby.join({ id })));
      const match = (await lobby.locate(party[0]!.id))!.match!;
      const [first, second] = match.teams.map((team) =>
        team.reduce((sum, { id }) => sum + truth.get(id)!, 0),
      );
      const chance = 1 / (1 + 10 ** ((second! - first!) / Math.sqrt(size) / 400));
      await Promise.all([
        new Promise<void>((resolve) => (rated = resolve)),
        lobby.finish(match.id, { ranks: random() < chance ? [1, 2] : [2, 1] }),
      ]);
    }
    careers.push(career);
  }
  await lobby.close();
  return careers;
}

function median(careers: Career[], field: keyof Career): number | string {
  const middle = careers.map((career) => career[field]).sort((a, b) => a - b)[careers.length >> 1]!;
  return middle === Infinity ? 'not reached' : middle;
}
const flagged = (careers: Career[]) =>
  `${careers.filter((career) => career.flaggedAfter < Infinity).length} of ${careers.length}`;
const times = (count: number, skills: () => number[]) => Array.from({ length: count }, skills);

const honest = times(200, () => [1500 + 250 * normal()]);
const smurfs = times(30, () => [2300]);
const rows = [];
for (const [create, size] of [
  [glicko2, 1],
  [elo, 1],
  [glicko2, 5],
  [factorGraph, 5],
] as const) {
  const system = create();
  const fair = await simulate({ system }, size, honest, NEWCOMER_MATCHES / 2);
  const watched = await simulate({ system }, size, smurfs, NEWCOMER_MATCHES);
  const unwatched = await simulate({ system, smurfs: false }, size, smurfs, NEWCOMER_MATCHES);
  rows.push({
    system: `${create.name}() ${size}v${size}`,
    'honest flagged': flagged(fair),
    'of those under 1900': flagged(fair.filter((_, index) => honest[index]![0]! < 1900)),
    'honest error': median(fair, 'finalError'),
    'smurfs flagged': flagged(watched),
    'flagged after': median(watched, 'flaggedAfter'),
    'smurfs converge': median(watched, 'convergedAfter'),
    'without acceleration': median(unwatched, 'convergedAfter'),
  });
}
console.log('New accounts. Counts of matches, and the final error in points, are medians.');
console.table(rows);

const friends = await simulate(
  {},
  2,
  times(100, () => [1530, 1530]),
  100,
);
const boosted = await simulate(
  {},
  2,
  times(30, () => [1500, 2300]),
  100,
);
console.table([
  {
    'honest duos flagged': flagged(friends),
    'boosted duos flagged': flagged(boosted),
    'flagged after': median(boosted, 'flaggedAfter'),
  },
]);
