// Smurf and boosting detection on simulated players, through a real lobby and ladder.
//
// A subject plays with and against established players at the subject's current rating, whose true
// skill strays from it by 60 points. A team wins by Elo's formula on its summed skill over the root
// of its size. Honest newcomers have a skill of 1500 ± 250 and smurfs 2300; both start at 1500, and
// play 30 and 60 matches. One has converged when their rating first comes within 150 of their skill. Duos
// are established at 1500 and play 100 matches of 2v2: honest ones are 30 points better together,
// and in boosted ones a player of 2300 uses one of the accounts.
//
// The last table is about opponents who keep meeting. `ladder-flags opponents SEED` prints only that.
import { createLobby } from 'lobby-sdk';
import {
  elo,
  factorGraph,
  glicko2,
  ladder,
  type Flag,
  type LadderOptions,
} from 'lobby-sdk/ratings';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

const NEWCOMER_MATCHES = 60;
const [only, seed = '3'] = process.argv.slice(2);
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

async function newcomersAndDuos() {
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
}

/** A lobby for one small group, in which the caller chooses the teams and the winner. */
function arena(size: number) {
  const ranked = ladder({ smurfs: false });
  const lobby = createLobby({ capacity: 2 * size, teams: 2, plugins: [ranked] });
  const suspects = new Set<string>();
  let rated = () => {};
  let winners: string[] = [];
  lobby.on('ladder:rated', () => rated());
  lobby.on('ladder:boosting', (payload) => {
    const { as, playerIds } = payload as Flag;
    if (as !== 'opponents') return;
    for (const id of playerIds) if (winners.includes(id)) suspects.add(id);
  });
  return {
    lobby,
    /** Those who were flagged for beating an opponent. */
    suspects,
    establish: (playerId: string, rating: number) =>
      ranked.importRatings([{ playerId, rating, deviation: 60 }]),
    async play(won: string[], lost: string[], { losersLeave = false } = {}) {
      winners = won;
      await Promise.all([won, lost].map((ids) => lobby.join(ids.map((id) => ({ id })))));
      const match = (await lobby.locate(won[0]!))!.match!;
      if (losersLeave) for (const id of lost) await lobby.abandon(id);
      const ranks = match.teams.map((team) => (team.some(({ id }) => id === won[0]) ? 1 : 2));
      await Promise.all([
        new Promise<void>((resolve) => (rated = resolve)),
        lobby.finish(match.id, { ranks }),
      ]);
    },
  };
}

const teamOf = (name: string, size: number) =>
  Array.from({ length: size }, (_, seat) => `${name} ${seat}`);

interface Scheme {
  size: number;
  /** How many feeding teams take turns. */
  feeders: number;
  /** The share of their matches that the booster loses on purpose. */
  losses?: number;
  /** The share of matches that are honest, even and against strangers. */
  unrelated?: number;
  losersLeave?: boolean;
  /** One feeder sits among strangers, and the booster has strangers for teammates. */
  amongStrangers?: boolean;
}

/** How many matches a scheme lasts before its flag, up to 60. Half start on new accounts. */
async function boost(scheme: Scheme, isEstablished: boolean): Promise<number> {
  const { size, feeders, losses = 0, unrelated = 0, losersLeave, amongStrangers } = scheme;
  const { lobby, suspects, establish, play } = arena(size);
  const known = new Set<string>();
  let played = 0;
  for (let turn = 0; played < 60 && !suspects.has('booster 0'); played++) {
    const isHonest = random() < unrelated;
    const mixed = (name: string) =>
      teamOf(name, size).map((id, seat) => (amongStrangers && seat > 0 ? `${id} ${played}` : id));
    const own = mixed('booster');
    const theirs = isHonest ? teamOf(`stranger ${played}`, size) : mixed(`${turn++ % feeders}`);
    for (const id of [...own, ...theirs]) {
      if (isEstablished && !known.has(id)) await establish(id, 1500 + 60 * normal());
      known.add(id);
    }
    if (random() < (isHonest ? 0.5 : losses)) await play(theirs, own);
    else await play(own, theirs, { losersLeave: losersLeave && !isHonest });
  }
  await lobby.close();
  return suspects.has('booster 0') ? played : Infinity;
}

/** How many of a few honest players are flagged in about 60 matches each among themselves. */
async function thinQueue(size: number, count: number, isEstablished: boolean): Promise<number> {
  const { lobby, suspects, establish, play } = arena(size);
  const skills = new Map(teamOf('player', count).map((id) => [id, 1500 + 200 * normal()]));
  if (isEstablished) for (const [id, skill] of skills) await establish(id, skill + 60 * normal());
  const sum = (team: string[]) => team.reduce((total, id) => total + skills.get(id)!, 0);
  for (let played = 0; played < (60 * count) / (2 * size); played++) {
    const waiting = [...skills.keys()];
    const draw = () => waiting.splice(Math.floor(random() * waiting.length), 1)[0]!;
    const first = Array.from({ length: size }, draw);
    const second = Array.from({ length: size }, draw);
    const chance = 1 / (1 + 10 ** ((sum(second) - sum(first)) / Math.sqrt(size) / 400));
    await (random() < chance ? play(first, second) : play(second, first));
  }
  await lobby.close();
  return suspects.size;
}

async function opponents() {
  generator = xoroshiro128plus(Number(seed));
  const schemes: Record<string, Scheme> = {
    '1v1, 2 feeders': { size: 1, feeders: 2 },
    '1v1, 4 feeders': { size: 1, feeders: 4 },
    '1v1, 2 feeders who leave': { size: 1, feeders: 2, losersLeave: true },
    '1v1, 2 feeders, 1 in 3 unrelated': { size: 1, feeders: 2, unrelated: 1 / 3 },
    '1v1, 2 feeders, 1 in 10 lost': { size: 1, feeders: 2, losses: 0.1 },
    '1v1, 2 feeders, 1 in 5 lost': { size: 1, feeders: 2, losses: 0.2 },
    '2v2, 2 teams, 1 in 10 lost': { size: 2, feeders: 2, losses: 0.1 },
    '5v5, 2 feeders among strangers': { size: 5, feeders: 2, amongStrangers: true },
  };
  const caught = [];
  for (const [name, scheme] of Object.entries(schemes)) {
    const lengths = [];
    for (let run = 0; run < 40; run++) lengths.push(await boost(scheme, run % 2 === 0));
    caught.push({
      scheme: name,
      'flagged in 60 matches': `${lengths.filter(Number.isFinite).length} of ${lengths.length}`,
      'median matches': lengths.sort((a, b) => a - b)[lengths.length >> 1],
    });
  }
  console.table(caught);

  const spared = [];
  for (const [size, count] of [
    [1, 4],
    [2, 6],
    [5, 12],
  ] as const) {
    const flaggedOf = async (isEstablished: boolean) => {
      let total = 0;
      for (let run = 0; run < 240 / count; run++)
        total += await thinQueue(size, count, isEstablished);
      return `${total} of 240`;
    };
    spared.push({
      'thin queue': `${size}v${size} among ${count}`,
      'established, flagged': await flaggedOf(true),
      'new accounts, flagged': await flaggedOf(false),
    });
  }
  console.table(spared);
}

if (only !== 'opponents') await newcomersAndDuos();
await opponents();
