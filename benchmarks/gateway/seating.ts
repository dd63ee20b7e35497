// One contestant's players per second, from opening a connection to holding a seat.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, closedLoop } from '../load.js';
import { startServer } from './servers.js';

const PLAYERS = 600;
const WARM_UP_ROUNDS = 16;
const ROUNDS = 5;

const contestants = { gateway: throughGateway, colyseus: throughColyseus, echo: throughEcho };
const name = process.argv[2] as keyof typeof contestants;
const server = await startServer(name);

/** Seats one new player, and gives the function that disconnects them. */
type Seat = () => Promise<() => unknown>;

async function throughGateway(): Promise<Seat> {
  const { connect } = await import('@lobby-sdk/gateway/client');
  let count = 0;
  return async () => {
    const client = await connect(server.url, { token: `player-${count++}` });
    await client.join({ mode: 'four' });
    return () => client.close();
  };
}

async function throughColyseus(): Promise<Seat> {
  const client = new (await import('@colyseus/sdk')).Client(server.url);
  return async () => {
    const room = await client.joinOrCreate('four');
    return () => room.leave();
  };
}

async function throughEcho(): Promise<Seat> {
  const { WebSocket } = await import('ws');
  return async () => {
    const socket = new WebSocket(server.url, { perMessageDeflate: false });
    await once(socket, 'open');
    for (const request of ['hello', 'join']) {
      socket.send(request);
      await once(socket, 'message');
    }
    return () => socket.close(1000);
  };
}

const seat = await contestants[name]();

async function playersPerSecond(callers: number, rounds: number): Promise<number> {
  const rates = [];
  for (let round = 0; round < rounds; round++) {
    const leaves: (() => unknown)[] = [];
    const start = performance.now();
    await closedLoop(callers, PLAYERS, async () => leaves.push(await seat()));
    rates.push((PLAYERS * 1000) / (performance.now() - start));
    await Promise.all(leaves.map((leave) => leave()));
    await sleep(150);
  }
  return rates.sort((a, b) => a - b)[rounds >> 1]!;
}

await playersPerSecond(64, WARM_UP_ROUNDS);
answer({ 64: await playersPerSecond(64, ROUNDS), 1: await playersPerSecond(1, 3) });
