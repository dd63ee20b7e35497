// What tickets at their stated limits cost a lobby, at a usual size and at ten times that.
//
// Each run takes a new 5v5 lobby, with backfill and short starts, through the same story in virtual
// time. Half the tickets arrive and wait past every rule's patience, the other half arrive, some ask
// `explain`, and the lobby ticks. Then players abandon matches, more arrive, and it ticks again
// when those are overdue too. Tickets arrive five to a turn of the event loop. Times are CPU time,
// without the making of the tickets. The hold is the longest turn of the event loop, garbage
// collection included, by the lesser of CPU and wall time so that other processes do not count.
//
// Usage: limits.ts [text that a row's name must hold ...] [--size 200]
import { parseArgs } from 'node:util';
import {
  allOf,
  createLobby,
  keepApart,
  latencyRegion,
  partyRules,
  platforms,
  preferTeammates,
  priorityFirst,
  roleQueue,
  roundRobin,
  skillWindow,
  type Strategy,
} from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { CASES, modeNames, type Case, type Extreme } from './limits/cases.js';
import { ROLES } from './search/population.js';

const { values: args, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { size: { type: 'string', default: '200' } },
});
const JOINS_A_TURN = 5;
const OVERDUE_MS = 125_000;
const STRATEGIES: Record<string, Strategy> = {
  priorityFirst: priorityFirst(),
  roundRobin: roundRobin(),
  skillWindow: skillWindow(),
  'every rule': allOf(
    skillWindow(),
    latencyRegion(),
    roleQueue(ROLES),
    partyRules({ maxGap: 500 }),
    platforms(),
    keepApart('version'),
    preferTeammates(),
  ),
};

const cpuMs = () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};

/** Adds up the CPU time of some work, and keeps its longest turn of the event loop. */
class Meter {
  ms = 0;
  holdMs = 0;

  async add(work: () => Promise<unknown>): Promise<void> {
    let [cpu, wall] = [cpuMs(), performance.now()];
    const lap = () => {
      const used = cpuMs() - cpu;
      this.ms += used;
      this.holdMs = Math.max(this.holdMs, Math.min(used, performance.now() - wall));
      [cpu, wall] = [cpu + used, performance.now()];
    };
    const turn = () => {
      lap();
      watcher = setImmediate(turn);
    };
    let watcher = setImmediate(turn);
    await work();
    clearImmediate(watcher);
    lap();
  }
}

async function run(
  strategy: Strategy,
  { make, modes = 1, maxRooms }: Case,
  extremes: number,
  count: number,
) {
  const clock = manualClock();
  const names = modeNames(modes);
  const mode = {
    capacity: 10,
    teams: 2,
    minPlayers: 6,
    startAfterMs: 60_000,
    backfill: true,
    maxRooms,
    strategy,
  };
  const lobby = createLobby({
    modes: Object.fromEntries(names.map((name) => [name, mode])),
    clock,
    background: false,
  });
  lobby.on('error', (error) => {
    console.error(error);
    process.exit(1);
  });
  const meters = { joins: new Meter(), explain: new Meter(), ticks: new Meter() };

  const requestOf = (at: number) => {
    const { player, options, partySize = 1 }: Extreme = at < extremes ? make(at, count) : {};
    const players = Array.from({ length: partySize }, (_, member) => ({
      id: member === 0 ? `p${at}` : `p${at}.${member}`,
      rating: 1000 + ((at * 7919) % 1000),
      pings: { eu: 20 + (at % 25), us: 110 },
      ...player,
    }));
    return { players, options: { mode: names[at % modes]!, ...options } };
  };
  const arrive = async (from: number, to: number) => {
    for (let at = from; at < to; at += JOINS_A_TURN) {
      const length = Math.min(JOINS_A_TURN, to - at);
      const requests = Array.from({ length }, (_, nth) => requestOf(at + nth));
      await meters.joins.add(() =>
        Promise.all(requests.map(({ players, options }) => lobby.enqueue(players, options))),
      );
    }
  };
  const wait = () => meters.ticks.add(() => clock.advance(OVERDUE_MS));

  const late = Math.floor(count * 0.9);
  await arrive(0, count >> 1);
  await wait();
  await arrive(count >> 1, late);
  for (const at of [0, 1, late - 1]) await meters.explain.add(() => lobby.explain(`p${at}`));
  await meters.ticks.add(() => lobby.tick());
  for (let at = 1; at < late; at += 20) {
    if ((await lobby.locate(`p${at}`))?.match)
      await meters.joins.add(() => lobby.abandon(`p${at}`));
  }
  await arrive(late, count);
  await wait();
  await meters.ticks.add(() => lobby.tick());
  await lobby.close();
  return meters;
}

const size = Number(args.size);
const line = (name: string, ...cells: (string | number)[]) =>
  console.log(name.padEnd(48) + cells.map((cell) => String(cell).padStart(13)).join(''));
const total = (meters: Record<string, Meter>) =>
  Object.values(meters).reduce((sum, { ms }) => sum + ms, 0);

line('CPU ms', size, size * 10, 'growth', 'of it, ticks', 'join hold', 'explain hold', 'tick hold');
for (const [strategyName, strategy] of Object.entries(STRATEGIES)) {
  let isWarm = false;
  for (const [caseName, each] of Object.entries(CASES)) {
    for (const on of each.on) {
      const name = `${strategyName}: ${caseName}, on ${on}`;
      if (!filters.every((text) => name.includes(text))) continue;
      const extremes = { one: 1, ten: 10, all: Infinity }[on];
      if (!isWarm) await run(strategy, CASES.ordinary!, 0, size * 10);
      isWarm = true;
      globalThis.gc?.();
      const usual = await run(strategy, each, extremes, size);
      const large = await run(strategy, each, extremes, size * 10);
      const holds = (['joins', 'explain', 'ticks'] as const).map((part) =>
        Math.round(Math.max(usual[part].holdMs, large[part].holdMs)),
      );
      const growth = `${(total(large) / total(usual)).toFixed(1)}×`;
      line(
        name,
        ...[total(usual), total(large)].map(Math.round),
        growth,
        Math.round(large.ticks.ms),
        ...holds,
      );
    }
  }
}
