// Memory for each of 10,000 clients, and the time from a commit to its push while they join.
import { answer } from '../load.js';
import { atRate, connectCrowd } from './crowd.js';
import { machineMs, startServer } from './servers.js';

const CLIENTS = 10_000;
const JOINS_PER_SECOND = 1000;

const server = await startServer('gateway', { redisUrl: process.argv[2], timesCommits: true });
const empty = await server.ask<NodeJS.MemoryUsage>('memory');
const clients = await connectCrowd(CLIENTS, () => [server.url]);
const full = await server.ask<NodeJS.MemoryUsage>('memory');

const start = machineMs();
const heard = await atRate(JOINS_PER_SECOND, clients, async (client) => {
  const asked = machineMs();
  await client.join({ mode: 'four' });
  const seated = machineMs();
  const { match } = await client.waitFor(({ state }) => state === 'in-match');
  return { id: client.player.id, matchId: match!.id, asked, seated, started: machineMs() };
});
const seconds = (machineMs() - start) / 1000;

type Times = Record<string, number>;
const commits = await server.ask<{ seated: Times; started: Times }>('commits');
const spread = (times: number[]): number[] => {
  times.sort((a, b) => a - b);
  return [0.5, 0.99].map((share) => times[Math.floor(share * times.length)]!);
};
answer({
  clients: clients.length,
  joinsPerSecond: CLIENTS / seconds,
  heapBytes: (full.heapUsed - empty.heapUsed) / CLIENTS,
  residentBytes: (full.rss - empty.rss) / CLIENTS,
  latencies: {
    'commit to push: own seat': spread(heard.map((it) => it.seated - commits.seated[it.id]!)),
    'commit to push: match start': spread(
      heard.map((it) => it.started - commits.started[it.matchId]!),
    ),
    'client.join, whole': spread(heard.map((it) => it.seated - it.asked)),
  },
});
