// The gateway on loopback, with real clients in another process than the server.
//
// 1. From opening a connection to holding a seat in a room of 4, beside Colyseus's own client and
//    server, both in memory. Rounds of 600 players, who disconnect between rounds; the median round
//    after sixteen to warm up.
//    Colyseus's join also builds the room that will host the game, which ours does not. The ceiling is
//    a bare `ws` server that only echoes the same two requests.
// 2. 10,000 clients on one gateway on Redis: the gateway's memory for each after a collection, and
//    the time from a commit's landing on the gateway until the client has its push, while they join
//    at 1,000 a second on a fixed schedule. It needs `ulimit -n` above 10,100.
// 3. Two gateways on Redis, one killed while 2,000 clients wait and 2,000 more are joining. A place
//    is kept if, after the grace time, both Redis and the client still hold the same ticket.
import { fileURLToPath } from 'node:url';
import { startRedis } from '../test/redis-server.js';
import { inChild, rounded } from './load.js';

const run = <Result>(script: string, argument: string): Promise<Result> =>
  inChild(fileURLToPath(new URL(`gateway/${script}.ts`, import.meta.url)), argument);

async function onRedis<Result>(script: string): Promise<Result> {
  const redis = await startRedis();
  return run<Result>(script, redis.url).finally(() => redis.stop());
}

const ours = await run<Record<number, number>>('seating', 'gateway');
const theirs = await run<Record<number, number>>('seating', 'colyseus');
const ceiling = await run<Record<number, number>>('seating', 'echo');
console.log('Players per second, from connecting to being seated');
console.table(
  [64, 1].map((callers) => ({
    'at once': callers,
    'lobby-sdk': rounded(ours[callers]!),
    Colyseus: rounded(theirs[callers]!),
    ratio: rounded(ours[callers]! / theirs[callers]!),
    target: 3,
    'bare ws': rounded(ceiling[callers]!),
    'its ratio': rounded(ceiling[callers]! / theirs[callers]!),
  })),
);

const crowd = await onRedis<{
  clients: number;
  joinsPerSecond: number;
  heapBytes: number;
  residentBytes: number;
  latencies: Record<string, [p50: number, p99: number]>;
}>('pushes');
console.log(
  `${crowd.clients} clients on one gateway, each ${rounded(crowd.heapBytes / 1000)} kB of heap and ${rounded(crowd.residentBytes / 1000)} kB resident, at ${rounded(crowd.joinsPerSecond)} joins/s`,
);
console.table(
  Object.entries(crowd.latencies).map(([span, [p50, p99]]) => ({
    span,
    'p50 ms': rounded(p50),
    'p99 ms': rounded(p99),
    ...(span.startsWith('commit') && { 'p99 target': 50 }),
  })),
);

console.log('One of two gateways killed (target: all resume, and none loses their place)');
console.table([await onRedis('failover')]);
