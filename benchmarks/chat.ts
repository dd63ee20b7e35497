// Chat across two processes on one Redis, beside Socket.IO with its Redis adapter, and chat's memory
// with 100,000 open channels. Pass "speed" or "memory" to run one half.
//
// Both are measured at the same layer: from the server-side call that sends, to the call that would
// write to each member's socket. Neither has sockets or encodes frames. Half of each channel's
// members are on each process and both processes send. Each sender waits for Redis's reply before
// its next message, and a round ends when both processes have counted every delivery. Chat also
// orders, stores, checks membership and applies a rate limit; Socket.IO does none of that.
//
// Chat commits a channel's waiting messages together, so its lead follows how many are in flight
// in each channel. The rows run from many in flight down to a single one, its worst case.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startRedis } from '../test/redis-server.js';
import type { Order, Workload } from './chat/server.js';
import { inChild, medianMs, rounded } from './load.js';

const TARGET = 2;
const ROUNDS = 3;
const WORKLOADS: Workload[] = [
  { members: 10, channels: 1, senders: 250, messages: 10_000 },
  { members: 10, channels: 100, senders: 1000, messages: 10_000 },
  { members: 10, channels: 1000, senders: 1000, messages: 3000 },
  { members: 1000, channels: 1, senders: 250, messages: 1500 },
  { members: 1000, channels: 10, senders: 10, messages: 1000 },
];

const script = (name: string): string => fileURLToPath(new URL(`chat/${name}.ts`, import.meta.url));
const only = process.argv[2];
const redis = await startRedis();

function tell(servers: ChildProcess[], order: Order): Promise<unknown> {
  return Promise.all(servers.map((server) => (server.send(order), once(server, 'message'))));
}

async function deliveriesPerSecond(contestant: string): Promise<number[]> {
  const servers = ['0', '1'].map((side) => fork(script('server'), [contestant, side, redis.url]));
  for (const server of servers) server.on('exit', (code) => code && process.exit(code));
  await Promise.all(servers.map((server) => once(server, 'message')));
  const rates: number[] = [];
  for (const workload of WORKLOADS) {
    await tell(servers, { join: workload });
    await tell(servers, 'send');
    const ms = await medianMs(ROUNDS, () => tell(servers, 'send'));
    rates.push((2 * workload.messages * workload.members * 1000) / ms);
  }
  for (const server of servers) server.kill();
  return rates;
}

if (only !== 'memory') {
  const theirs = await deliveriesPerSecond('socket.io');
  const ours = await deliveriesPerSecond('chat');
  console.log(`Deliveries a second across two processes (target: ${TARGET} times Socket.IO)`);
  console.table(
    WORKLOADS.map(({ members, channels, senders }, at) => ({
      members,
      channels,
      'in flight per channel and process': senders / channels,
      chat: rounded(ours[at]!),
      'Socket.IO': rounded(theirs[at]!),
      ratio: rounded(ours[at]! / theirs[at]!),
      met: ours[at]! >= TARGET * theirs[at]!,
    })),
  );
}

if (only !== 'speed') {
  console.log('Heap of one process on Redis, with a player of their own in each open channel');
  console.log('Each row includes idle records: up to maxIdle of each kind, for 20 seconds');
  console.table(await inChild(script('memory'), redis.url));
}
await redis.stop();
