import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type Client } from '@lobby-sdk/gateway/client';
import { closedLoop } from '../load.js';

export async function connectCrowd(
  size: number,
  urlsOf: (index: number) => string[],
): Promise<Client[]> {
  const clients: Client[] = [];
  let next = 0;
  await closedLoop(64, size, async () => {
    const index = next++;
    clients[index] = await connect(urlsOf(index), { token: `player-${index}` });
  });
  return clients;
}

/** Starts one call for each client on a fixed schedule, however slow the answers are. */
export async function atRate<Result>(
  perSecond: number,
  clients: Client[],
  call: (client: Client) => Promise<Result>,
): Promise<Result[]> {
  const start = performance.now();
  const calls = [];
  for (const [i, client] of clients.entries()) {
    const waitMs = start + (i * 1000) / perSecond - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    calls.push(call(client));
  }
  return Promise.all(calls);
}
