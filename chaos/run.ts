// `npm run chaos [-- standalone sentinel cluster]`
//
// For each kind of deployment, four worker processes share a lobby on real Redis servers and make at
// least 100,000 joins, leaves and finishes while faults strike. This process plays the callers and
// records what each was told. At the end it opens the lobby afresh and compares, and gives the
// calls and events to `checkGuarantees`. It fails if anyone is lost or doubled, if a room is overfull,
// or if any worker takes more than 5 s to seat a new player after Redis is back.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby } from 'lobby-sdk';
import { checkGuarantees, recordEvents } from 'lobby-sdk/testing';
import { until } from '../test/redis-groups.js';
import { audit } from './audit.js';
import { Callers } from './callers.js';
import { lobbyOptions } from './options.js';
import { scenarios, type Scenario } from './scenarios.js';

const WORKERS = 4;
const CALLS = 100_000;
const RECOVERY_MS = 5000;
const ARRIVALS_PER_STEP = 20;
const STEP_MS = 10;
const MOST_BUSY = 1000;
const CALM_MS = 2000;

function callsMade({ acknowledged: { join, leave, finish } }: Callers): number {
  return join + leave + finish;
}

async function strike(callers: Callers, { faults }: Scenario): Promise<void> {
  for (const [name, fault] of Object.entries(faults)) {
    await sleep(CALM_MS);
    await fault(callers.fleet);
    const backAt = performance.now();
    let waiting = WORKERS;
    for (const worker of callers.fleet.workers) {
      void callers.arrive('casual', worker).then(() => waiting--);
    }
    await until('every worker seats a player', () => waiting === 0);
    const recoveryMs = Math.round(performance.now() - backAt);
    console.log(`  ${name.padEnd(44)} all workers serve after ${recoveryMs} ms`);
    if (recoveryMs > RECOVERY_MS) callers.problems.push(`slow: ${recoveryMs} ms after ${name}`);
  }
}

async function windDown(callers: Callers): Promise<void> {
  // Those whom the search leaves over have nobody to play with.
  for (let before = -1; before !== callers.unseated.size; await sleep(CALM_MS)) {
    before = callers.unseated.size;
  }
  const leftOver = [...callers.unseated];
  callers.unseated.clear();
  await Promise.all(leftOver.map((visit) => callers.leave(visit)));
  for (let launches = -1; launches !== callers.launched.size; await sleep(CALM_MS)) {
    launches = callers.launched.size;
    await until('every call has settled', () => callers.busy === 0);
  }
}

async function run(scenario: Scenario): Promise<string[]> {
  const callers = new Callers(scenario.url);
  const store = redisStore({ url: scenario.url });
  const open = () => createLobby({ ...lobbyOptions, store, background: false });
  // It makes no calls, and follows the lobby's events through every fault.
  const witness = open();
  const events = recordEvents(witness);
  witness.on('error', () => {});
  let arrivals: NodeJS.Timeout | undefined;
  try {
    await witness.status();
    await Promise.all(Array.from({ length: WORKERS }, (_, index) => callers.fleet.start(index)));
    arrivals = setInterval(() => {
      for (let n = 0; n < ARRIVALS_PER_STEP && callers.busy < MOST_BUSY; n++) void callers.arrive();
    }, STEP_MS);
    await strike(callers, scenario);
    while (callsMade(callers) < CALLS) {
      const before = callsMade(callers);
      await until('calls are answered', () => callsMade(callers) > before);
    }
    clearInterval(arrivals);
    await windDown(callers);
    await callers.fleet.stop();

    const lobby = open();
    const problems = [...callers.problems, ...(await audit(lobby, callers))];
    if (!isDeepStrictEqual(await witness.status(), await lobby.status())) {
      problems.push('a process that followed the log differs from one that loaded the records');
    }
    if (events.some(({ name }) => name === 'resync')) problems.push('the witness missed events');
    await checkGuarantees(lobby, { calls: callers.calls, events }).catch((error: Error) =>
      problems.push(error.message),
    );
    await lobby.close();
    console.log('  acknowledged', callers.acknowledged, '\n  on the way', callers.notices);
    return problems;
  } catch (error) {
    return [String(error), ...callers.problems];
  } finally {
    clearInterval(arrivals);
    await Promise.all([callers.fleet.stop(), witness.close()]);
    await store.close();
    await scenario.stop();
  }
}

const { positionals } = parseArgs({ allowPositionals: true });
let hasFailed = false;
for (const name of positionals.length > 0 ? positionals : Object.keys(scenarios)) {
  if (!Object.hasOwn(scenarios, name)) throw new Error(`Choose from ${Object.keys(scenarios)}.`);
  console.log(name);
  const problems = await run(await scenarios[name]!());
  hasFailed ||= problems.length > 0;
  if (problems.length === 0) console.log('  ✓ nobody lost, nobody doubled, no room overfull\n');
  else
    console.log(`  ✗ ${problems.length} problems\n    ${problems.slice(0, 20).join('\n    ')}\n`);
}
process.exit(hasFailed ? 1 : 0);
