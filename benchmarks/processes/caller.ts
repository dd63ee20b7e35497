// One of the processes that the benchmark starts. It carries out orders, and answers each.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, type Lobby } from 'lobby-sdk';
import { closedLoop } from '../load.js';

export type Contestant = 'lobby-sdk' | 'Colyseus, one queue' | 'Colyseus, best case';

export type Order =
  | { kind: 'closed'; callers: number; ms: number }
  | { kind: 'open'; perSecond: number; ms: number }
  | { kind: 'fill'; players: number }
  | { kind: 'first join' };

export interface Tally {
  /** Of each join, in milliseconds. */
  latencies: number[];
  ms: number;
}

const [contestant, url, name, keepRooms] = process.argv.slice(2);
let players = 0;
let lobby: Lobby | undefined;

function joinOurs(): Promise<unknown> {
  const onMatch = keepRooms ? undefined : ({ id }: { id: string }) => void lobby!.finish(id);
  lobby ??= createLobby({ name: 'bench', capacity: 4, store: redisStore({ url }), onMatch });
  return lobby.join({ id: `${name}-${players++}` });
}

async function colyseusJoin(): Promise<(caller: number) => Promise<unknown>> {
  const colyseus = await (await import('../colyseus.js')).startColyseus({ redisUrl: url });
  const isKeyed = contestant === 'Colyseus, best case';
  return (caller) => colyseus.join(isKeyed ? Number(name) * 1000 + caller : undefined);
}

const join = contestant === 'lobby-sdk' ? joinOurs : await colyseusJoin();

async function carryOut(order: Order): Promise<Tally> {
  const latencies: number[] = [];
  const start = performance.now();
  const elapsed = (): number => performance.now() - start;
  const timed = async (caller: number, from = elapsed()): Promise<void> => {
    await join(caller);
    latencies.push(elapsed() - from);
  };

  if (order.kind === 'first join') await timed(0);
  else if (order.kind === 'fill') await closedLoop(1000, order.players, join);
  else if (order.kind === 'closed') {
    const loop = async (_: unknown, caller: number): Promise<void> => {
      for (; elapsed() < order.ms; await nextTurn()) await timed(caller);
    };
    await Promise.all(Array.from({ length: order.callers }, loop));
  } else {
    // A join is timed from when it was due, so a process that falls behind cannot hide that.
    const joins: Promise<void>[] = [];
    for (let dueAt = 0; dueAt < order.ms; dueAt += 1000 / order.perSecond) {
      while (elapsed() < dueAt) await sleep(1);
      joins.push(timed(0, dueAt));
    }
    await Promise.all(joins);
  }
  return { latencies, ms: elapsed() };
}

process.on('message', async (order: Order) => process.send!(await carryOut(order)));
process.on('disconnect', () => process.exit());
process.send!('ready');
