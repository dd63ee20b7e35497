// What metrics cost a join. The same work runs with `metrics: false` and with the default, in many
// short rounds that swap their order, and the figure is the median of the rounds' ratios. Joins fill
// rooms of 4 on the memory store, the fastest path and so the one where metrics weigh most. A third
// run, off against off, shows the noise of the method. Last comes the time of one `lobby.metrics()`.
import { createLobby, type Lobby } from 'lobby-sdk';

const JOINS = 4096;
const ROUNDS = 151;
const TARGET = 0.05;

const players = Array.from({ length: 100_000 }, (_, at) => ({
  id: `player-${at}`,
  rating: 800 + ((at * 7919) % 1600),
}));
const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1]!;
const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

async function fill(lobby: Lobby, joins: number, callers: number): Promise<void> {
  let next = 0;
  const caller = async () => {
    while (next < joins) await lobby.join(players[next++]!);
  };
  await Promise.all(Array.from({ length: callers }, caller));
}

async function nanosecondsPerJoin(on: boolean, callers: number): Promise<number> {
  const lobby = createLobby({ capacity: 4, metrics: on && {} });
  await lobby.status();
  const start = performance.now();
  await fill(lobby, JOINS, callers);
  const tookMs = performance.now() - start;
  if (on && (await lobby.metrics()).modes[0]!.waitMs.count !== JOINS) throw new Error('miscounted');
  await lobby.close();
  return (tookMs * 1e6) / JOINS;
}

async function compare(on: boolean, callers: number) {
  const rounds: { base: number; other: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const swap = round % 2 === 1;
    const first = await nanosecondsPerJoin(swap && on, callers);
    const second = await nanosecondsPerJoin(!swap && on, callers);
    rounds.push(swap ? { base: second, other: first } : { base: first, other: second });
  }
  return {
    baseNs: median(rounds.map(({ base }) => base)),
    addedNs: median(rounds.map(({ base, other }) => other - base)),
    cost: 1 - median(rounds.map(({ base, other }) => base / other)),
  };
}

const rows = [];
for (const callers of [1, 256]) {
  const noise = await compare(false, callers);
  const { baseNs, addedNs, cost } = await compare(true, callers);
  rows.push({
    callers,
    'ns a join, off': Math.round(baseNs),
    'ns added': Math.round(addedNs),
    'throughput lost': percent(cost),
    'off against off': percent(noise.cost),
    target: `under ${percent(TARGET)}: ${cost < TARGET ? 'met' : 'MISSED'}`,
  });
}
console.table(rows);

const reads = [];
for (const joins of [10_000, 100_000]) {
  const lobby = createLobby({ capacity: 4 });
  await fill(lobby, joins, 256);
  const times = [];
  for (let read = 0; read < 21; read++) {
    const start = performance.now();
    await lobby.metrics();
    times.push(performance.now() - start);
  }
  reads.push({ rooms: joins / 4, 'metrics(), ms': Number(median(times).toFixed(2)) });
  await lobby.close();
}
console.table(reads);
