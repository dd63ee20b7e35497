// How good the matches are: beside first-fit, and beside brute force.
//
// Tickets arrive at random at a steady rate into a real 5v5 lobby in virtual time, which ticks once
// a second. Both strategies get the same arrivals and the default windows, and neither forces a
// match. Spread and team gap are worked out from the matches, by ticket rating.
import { allOf, qualityWeights, skillWindow } from '@lobby-sdk/strategies';
import { createLobby, type Strategy, type Ticket } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { spreadOf, teamGapOf } from './search/brute-force.js';
import { firstFit } from './search/first-fit.js';
import { arrivals, MIXED_PARTIES, seededRandom, type Population } from './search/population.js';
import { againstBruteForce, SMALL_SHAPES } from './search/small-pools.js';

const TICKETS = 8000;
const TICK_MS = 1000;

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;
const round = (value: number) => Number(value.toPrecision(3));

async function simulate(strategy: Strategy, population: Population, perSecond: number) {
  const clock = manualClock();
  const lobby = createLobby({ capacity: 10, teams: 2, strategy, clock, background: false });
  const ticketOf = new Map<string, Ticket>();

  const [spreads, gaps, waits]: [number[], number[], number[]] = [[], [], []];
  const premades = { players: 0, mirrored: 0 };

  lobby.on('match:started', (match) => {
    const teams = match.teams.map((team) => team.flatMap(({ id }) => ticketOf.get(id) ?? []));
    spreads.push(spreadOf(teams.flat()));
    gaps.push(teamGapOf(teams));
    const [ours, theirs] = teams.map((team) => team.map(({ players }) => players.length));
    for (const size of [...ours!, ...theirs!]) if (size > 1) premades.players += size;
    for (const size of ours!) {
      if (size === 1 || !theirs!.includes(size)) continue;
      premades.mirrored += 2 * size;
      theirs!.splice(theirs!.indexOf(size), 1);
    }
    for (const ticket of teams.flat()) waits.push(match.startedAt - ticket.enqueuedAt);
  });

  const next = arrivals(population, 7);
  const random = seededRandom(8);
  let arrivesAt = clock.now();
  for (let tickAt = clock.now() + TICK_MS; ticketOf.size < TICKETS; tickAt += TICK_MS) {
    for (; arrivesAt < tickAt; arrivesAt -= (Math.log(1 - random()) * 1000) / perSecond) {
      await clock.advance(Math.floor(arrivesAt) - clock.now());
      const ticket = await lobby.enqueue(next());
      const { id } = ticket.players[0]!;
      ticketOf.set(id, ticket);
    }
    await clock.advance(tickAt - clock.now());
    await lobby.tick();
  }
  await lobby.close();
  const [spread, gap, p95] = [mean(spreads), mean(gaps), quantile(waits, 0.95) / 1000];
  const mirrored = premades.mirrored / premades.players;
  return { spread, gap, p95, mirrored, matches: spreads.length };
}

const ours = skillWindow({ maxWaitMs: Infinity });
const gapOnly = allOf(ours, qualityWeights({ partyBalance: 0 }));
const parties: Population = { ratings: 'normal', parties: MIXED_PARTIES };
const cases: [string, Population, number, Strategy][] = [
  ['solos', { ratings: 'normal' }, 5, ours],
  ['solos', { ratings: 'normal' }, 50, ours],
  ['solos', { ratings: 'normal' }, 500, ours],
  ['solos, two peaks', { ratings: 'two peaks' }, 500, ours],
  ['parties', parties, 5, ours],
  ['parties', parties, 500, ours],
  ['parties, partyBalance 0', parties, 500, gapOnly],
  ['parties, partyBalance 100', parties, 500, allOf(ours, qualityWeights({ partyBalance: 100 }))],
];

const fairness: Record<string, object> = {};

for (const [name, population, perSecond, strategy] of cases) {
  const baseline = await simulate(firstFit(), population, perSecond);
  const result = await simulate(strategy, population, perSecond);
  const beside = (key: 'spread' | 'gap' | 'p95' | 'matches' | 'mirrored') =>
    `${round(result[key])} / ${round(baseline[key])} = ${(result[key] / baseline[key]).toFixed(2)}`;
  const label = `${name}, ${perSecond}/s`;
  fairness[label] = {
    'team gap': beside('gap'),
    spread: beside('spread'),
    'p95 wait, s': beside('p95'),
    matches: beside('matches'),
    'premades facing their like': population.parties ? beside('mirrored') : '',
  };
}
console.log('Ours / first-fit. Targets: team gap 0.2; spread and wait 1; spread 0.33 at 500/s.');
console.table(fairness);

const pools = Object.entries(SMALL_SHAPES).map(([name, shape]) => {
  const { possible, found, possibleMatches, foundMatches } = againstBruteForce(shape, 400);
  const row = {
    'pools with a match': possible,
    'found %': round((100 * found) / possible),
    '% of the most matches possible': round((100 * foundMatches) / possibleMatches),
  };
  return [name, row];
});
console.log('Pools of up to 14 tickets with parties, beside brute force. Target: found 99%.');
console.table(Object.fromEntries(pools));
