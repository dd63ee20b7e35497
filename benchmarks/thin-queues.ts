// bestMatch where 3 to 120 tickets come a minute. Pass a section's name to run only that one.
//
// peer       Beside FAForever's team matchmaker, told only its mean wait. It needs a folder of its traces, 4v4-N-a-minute.jsonl, as a
//            second argument. The peer's rows were measured on those: FAForever/server at 665454a5 with its default settings.
// shapes     Other shapes and populations, beside the fairest of a family of skillWindow schedules that waits no longer.
// rules      With parties, roles and regions, beside skillWindow at the same mean wait.
// changes    The mean wait in each two minutes after a cold start, and after the rate changes tenfold. The target is 30 s.
// hindsight  Short 2v2 traces, beside the best schedule that knows the future and waits no longer.
// estimates  The error of `explain`'s estimate on arrival, beside that of the best constant.
//
// The constants of bestMatch were chosen on generated 1v1, 2v2 and 4v4 queues with the seeds 1 to 12, which no section scores.
import { readFileSync } from 'node:fs';
import {
  allOf,
  bestMatch,
  latencyRegion,
  partyRules,
  qualityWeights,
  roleQueue,
  skillWindow,
  type SearchStrategy,
} from 'lobby-sdk';
import { rounded } from './load.js';
import { MIXED_PARTIES, ROLES, type Population } from './search/population.js';
import { withHindsight } from './thin-queues/hindsight.js';
import {
  mean,
  play,
  quantile,
  summaryOf,
  traceOf,
  type Arrival,
  type Played,
  type Shape,
} from './thin-queues/play.js';

const FAFOREVER = {
  3: { wait: 247.6, p95Wait: 710, gap: 10.4, p95Gap: 29.5, deviation: 106.9 },
  10: { wait: 77.8, p95Wait: 236, gap: 9.1, p95Gap: 26.8, deviation: 101.0 },
  30: { wait: 25.1, p95Wait: 74, gap: 9.6, p95Gap: 25.5, deviation: 103.3 },
  120: { wait: 6.8, p95Wait: 24, gap: 9.5, p95Gap: 27.8, deviation: 101.6 },
};
const FOURS = { capacity: 8, teams: 2 };
const SOLOS: Population = { ratings: 'normal' };
const PARTIES: Population = { ratings: 'normal', parties: [0.14, 0.05, 0.03] };

/** Measures what the peer does: parties at their mean rating, and no wish to set like against like. */
const plain = (strategy: SearchStrategy) =>
  allOf(strategy, partyRules({ pull: 0 }), qualityWeights({ partyBalance: 0 }));
const aiming = (seconds: number) => bestMatch({ targetWaitMs: 1000 * seconds });

function rowOf({
  wait,
  p95Wait,
  gap,
  p95Gap,
  deviation,
  matched,
}: Omit<Awaited<ReturnType<typeof play>>, 'played' | 'estimates'>) {
  const row = { wait, p95Wait, gap, p95Gap, deviation, 'matched %': 100 * matched };
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, rounded(value)]));
}

async function peer(): Promise<void> {
  const folder = process.argv[3];
  if (!folder) return console.log('Pass "peer FOLDER" to run on the peer’s traces.');
  const rows: Record<string, object> = {};
  for (const [rate, theirs] of Object.entries(FAFOREVER)) {
    const lines = readFileSync(`${folder}/4v4-${rate}-a-minute.jsonl`, 'utf8').trim().split('\n');
    const trace = lines.map((line, n): Arrival => {
      const { at, ratings } = JSON.parse(line) as { at: number; ratings: number[] };
      return { at, players: ratings.map((rating, member) => ({ id: `${n}-${member}`, rating })) };
    });
    const ours = await play(plain(aiming(theirs.wait)), FOURS, trace);
    rows[`${rate} a minute, FAForever`] = theirs;
    rows[`${rate} a minute, bestMatch`] = rowOf(ours);
    rows[`${rate} a minute, ratio`] = Object.fromEntries(
      Object.entries(theirs).map(([name, value]) => [name, rounded(ours[name as 'gap'] / value)]),
    );
  }
  console.log('Targets for the ratios: gaps 0.5, mean wait and deviation 1.05, p95 wait 1.15.');
  console.table(rows);
}

/** Windows that start at `first`, and widen by half of it every `stepMs`. */
const widening = (first: number, stepMs: number) =>
  skillWindow({
    schedule: Array.from({ length: 60 }, (_, step) => ({
      afterMs: step * stepMs,
      window: first * (1 + step / 2),
    })),
    maxWaitMs: 60 * stepMs,
  });

async function shapes(): Promise<void> {
  const cases: [string, Shape, Population, perMinute: number, seconds: number][] = [
    ['1v1', { capacity: 2, teams: 2 }, SOLOS, 10, 20],
    ['1v1, two peaks', { capacity: 2, teams: 2 }, { ratings: 'two peaks' }, 60, 5],
    ['2v2', { capacity: 4, teams: 2 }, { ...SOLOS, parties: [0.3] }, 20, 25],
    ['3v3, many parties', { capacity: 6, teams: 2 }, { ...SOLOS, parties: [0.25, 0.15] }, 20, 30],
    ['5v5', { capacity: 10, teams: 2 }, { ...SOLOS, parties: MIXED_PARTIES }, 30, 35],
    [
      '5v5, skewed',
      { capacity: 10, teams: 2 },
      { ratings: 'skewed', parties: MIXED_PARTIES },
      30,
      35,
    ],
    ['4 teams of 3', { capacity: 12, teams: 4 }, { ...SOLOS, parties: [0.2, 0.1] }, 60, 25],
    ['8 for themselves', { capacity: 8 }, SOLOS, 60, 25],
  ];
  const rows: Record<string, object> = {};
  for (const [name, shape, population, perMinute, seconds] of cases) {
    const trace = traceOf(population, perMinute, 3000, 101);
    const rivals = [];
    for (const first of [25, 50, 100, 200, 400])
      for (const step of [0.1, 0.25, 0.6, 1.5, 4])
        rivals.push(await play(plain(widening(first, step * seconds * 1000)), shape, trace));
    const [theirs] = rivals
      .filter(({ wait }) => wait <= seconds)
      .sort((a, b) => a.gap + a.deviation - b.gap - b.deviation);
    rows[`${name}, skillWindow`] = rowOf(theirs!);
    rows[`${name}, bestMatch`] = rowOf(await play(plain(aiming(theirs!.wait)), shape, trace));
  }
  console.table(rows);
}

async function rules(): Promise<void> {
  const pings = [
    { eu: 10, us: 90, asia: 200 },
    { eu: 90, us: 10, asia: 140 },
    { eu: 200, us: 140, asia: 15 },
  ];
  const extrasOf = (played: Played[]) => ({
    ping: rounded(mean(played.map(({ match }) => match.quality!.worstPingMs!))),
    'first role %': rounded(
      100 *
        mean(
          played.flatMap(({ match }) =>
            match.players.map(({ id, roles }) => Number(match.roles![id] === roles![0])),
          ),
        ),
    ),
    'party balance': rounded(mean(played.map(({ match }) => match.quality!.partyBalance))),
  });
  const rows: Record<string, object> = {};
  for (const perMinute of [30, 120]) {
    const trace = traceOf(
      { ...SOLOS, parties: MIXED_PARTIES, tanks: 0.2, flexible: 0.6, pings },
      perMinute,
      3000,
      102,
    );
    const run = (strategy: SearchStrategy) =>
      play(
        allOf(strategy, partyRules({ pull: 0 }), roleQueue(ROLES), latencyRegion()),
        { capacity: 10, teams: 2 },
        trace,
      );
    const skill = await run(skillWindow());
    for (const [name, result] of Object.entries({
      skillWindow: skill,
      bestMatch: await run(aiming(skill.wait)),
    }))
      rows[`${perMinute} a minute, ${name}`] = { ...rowOf(result), ...extrasOf(result.played) };
  }
  console.table(rows);
}

async function changes(): Promise<void> {
  const [PHASE_MS, STEP_MS] = [720_000, 120_000];
  const rows: Record<string, object> = {};
  for (const [before, after] of [
    [20, 200],
    [200, 20],
  ] as const) {
    const played: Played[] = [];
    for (let seed = 101; seed <= 106; seed++) {
      const trace = traceOf(
        PARTIES,
        (at) => (at < PHASE_MS ? before : after),
        12 * (before + after),
        seed,
      );
      played.push(...(await play(aiming(30), FOURS, trace)).played);
    }
    for (const [phase, name] of [
      `cold start at ${before} a minute`,
      `from ${before} to ${after}`,
    ].entries()) {
      const steps = [0, 1, 2, 3, 4].map((step) => {
        const { wait } = summaryOf(
          played.filter(({ at }) => Math.floor((at - phase * PHASE_MS) / STEP_MS) === step),
        );
        return [`to minute ${2 * step + 2}`, rounded(wait)];
      });
      rows[name] = Object.fromEntries(steps);
    }
  }
  console.table(rows);
}

async function hindsight(): Promise<void> {
  const [TICKETS, PRICES] = [20, [0.5, 1, 1.5, 2, 3, 4, 6]];
  const trace = traceOf(SOLOS, 20, 100 * TICKETS, 103);
  const ours = await play(aiming(20), { capacity: 4, teams: 2 }, trace);
  // Each stretch must seat all of its own tickets, which the live queue need not. So the true optimum is a little better.
  const stretches = Array.from({ length: 40 }, (_, n) =>
    withHindsight(trace.slice(n * TICKETS, (n + 1) * TICKETS), 2, PRICES),
  );
  const curve = PRICES.map((_price, at) => {
    const meanOf = (key: 'gap' | 'deviation' | 'wait') =>
      rounded(mean(stretches.map((outcomes) => outcomes[at]![key])));
    return { wait: meanOf('wait'), gap: meanOf('gap'), deviation: meanOf('deviation') };
  });
  console.table({ bestMatch: rowOf(ours), hindsight: curve.find(({ wait }) => wait <= ours.wait) });
}

async function estimates(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const [shape, population] of [
    [{ capacity: 2, teams: 2 }, SOLOS],
    [FOURS, PARTIES],
  ] as const) {
    for (const [name, strategy] of Object.entries({
      skillWindow: skillWindow(),
      bestMatch: aiming(40),
    })) {
      for (const perMinute of [3, 10, 30]) {
        const { played, estimates } = await play(
          strategy,
          shape,
          traceOf(population, perMinute, 3000, 104),
          true,
        );
        const pairs = played.flatMap(({ match, waits }) =>
          match.players.flatMap(({ id }, at) =>
            estimates.get(id) === undefined
              ? []
              : { estimate: estimates.get(id)! / 1000, wait: waits[at]! },
          ),
        );
        const constant = quantile(
          pairs.map(({ wait }) => wait),
          0.5,
        );
        const error =
          mean(pairs.map(({ estimate, wait }) => Math.abs(estimate - wait))) /
          mean(pairs.map(({ wait }) => Math.abs(constant - wait)));
        rows[`${shape.capacity} players, ${name}, ${perMinute} a minute`] = {
          'given %': rounded((100 * pairs.length) / estimates.size),
          ...(pairs.length > 0 && { error: rounded(error) }),
        };
      }
    }
  }
  console.log('Target: an error of 0.67 of the constant’s, or no estimate.');
  console.table(rows);
}

for (const section of [peer, shapes, rules, changes, hindsight, estimates]) {
  if ((process.argv[2] ?? section.name) !== section.name) continue;
  console.log(section.name);
  await section();
}
