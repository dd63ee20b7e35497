// What the simulator adds to the lobby that it runs. It simulates players who arrive at the rate of
// a million a day: for half an hour, or with the argument `day` for all 24. The baseline gives a bare
// lobby the very same tickets, a tick's worth at a time, and calls `tick()` as often; nobody there
// gives up, finishes a match or is rated. Last, a CSV log of solo players is replayed from disk.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { simulate } from '@lobby-sdk/simulator';
import { allOf, createLobby, latencyRegion, skillWindow } from 'lobby-sdk';
import type { LobbyOptions, Ticket } from 'lobby-sdk';

const TARGET_RATIO = 3;
const hours = process.argv.includes('day') ? 24 : 0.5;
const playersPerHour = 1_000_000 / 24;
const players = Math.round(hours * playersPerHour);

const ranked = { capacity: 10, teams: 2, strategy: allOf(skillWindow(), latencyRegion()) };
const lobbies: Record<string, LobbyOptions> = {
  'duel, skill, tick 1 s': { capacity: 2, strategy: skillWindow(), tickMs: 1000 },
  '5v5, parties, regions, tick 1 s': { ...ranked, tickMs: 1000 },
  '5v5, parties, regions, tick 250 ms': { ...ranked, tickMs: 250 },
};

/** Processor time, which other programs on the machine disturb less. A run never waits for I/O. */
async function seconds(work: () => Promise<unknown>): Promise<number> {
  globalThis.gc?.();
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

async function bare(options: LobbyOptions, tickets: readonly Ticket[]): Promise<void> {
  let now = tickets[0]!.enqueuedAt;
  const lobby = createLobby({ ...options, clock: { now: () => now, schedule: () => () => {} } });
  for (let next = 0; next < tickets.length; now += options.tickMs!) {
    const calls = [];
    for (; next < tickets.length && tickets[next]!.enqueuedAt <= now; next++) {
      // Nobody leaves here, so a returning player needs a new id.
      calls.push(
        lobby.enqueue(
          tickets[next]!.players.map((each, seat) => ({ ...each, id: `${next}/${seat}` })),
        ),
      );
    }
    await Promise.all(calls);
    await lobby.tick();
  }
  await lobby.close();
}

const rows = [];
await simulate({}, { players: 3000 });
for (const [name, options] of Object.entries(lobbies)) {
  const tickets: Ticket[] = [];
  const strategy = { ...options.strategy!, refuse: (ticket: Ticket) => void tickets.push(ticket) };
  const config = { lobby: { ...options, strategy }, population: { players, playersPerHour } };
  const simulator = await seconds(() => simulate(config));
  const baseline = await seconds(() => bare(options, tickets));
  const ratio = simulator / baseline;
  rows.push({
    lobby: name,
    players,
    'simulator, s': Number(simulator.toFixed(1)),
    'bare lobby, s': Number(baseline.toFixed(1)),
    ratio: Number(ratio.toFixed(2)),
    target: `at most ${TARGET_RATIO}: ${ratio <= TARGET_RATIO ? 'met' : 'MISSED'}`,
    ...(hours === 24 && { 'under a minute': simulator < 60 ? 'met' : 'MISSED' }),
  });
}
console.table(rows);

const folder = await mkdtemp(join(tmpdir(), 'lobby-sim-'));
const log = Array.from({ length: players }, (_, at) => {
  const time = new Date(Date.UTC(2026, 0) + (at * 3.6e6) / playersPerHour).toISOString();
  return `${time},player-${at},${1000 + ((at * 7919) % 1000)}\n`;
});
await writeFile(join(folder, 'log.csv'), `time,id,rating\n${log.join('')}`);
const replay = await seconds(() => simulate({}, { tickets: join(folder, 'log.csv') }));
console.table([{ 'rows replayed': players, seconds: Number(replay.toFixed(1)) }]);
await rm(folder, { recursive: true });
