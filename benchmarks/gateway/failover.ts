// Kills one of two gateways while clients wait in the queue and others keep joining.
import { setTimeout as sleep } from 'node:timers/promises';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby } from 'lobby-sdk';
import { answer } from '../load.js';
import { atRate, connectCrowd } from './crowd.js';
import { startServer } from './servers.js';

const WAITING = 2000;
const JOINING = 2000;
const GRACE_MS = 3000;
const LEASE_MS = 4000;

const options = { redisUrl: process.argv[2], graceMs: GRACE_MS };
const [doomed, survivor] = await Promise.all([
  startServer('gateway', options),
  startServer('gateway', options),
]);
const urls = [doomed.url, survivor.url];
const clients = await connectCrowd(WAITING + JOINING, (i) => (i % 2 ? urls : urls.toReversed()));

const dropped = new Set();
const resumed = new Set();
let resumedAt = 0;
for (const client of clients) {
  client.on('status', (status) => {
    (status === 'online' ? resumed : dropped).add(client);
    resumedAt = performance.now();
  });
}
const queued = await Promise.all(
  clients
    .slice(0, WAITING)
    .map(async (client) => (await client.request('join', { mode: 'jammed' })).id),
);
const seated = atRate(1000, clients.slice(WAITING), (client) =>
  client.join({ mode: 'four' }).then(
    ({ ticketId }) => ticketId,
    () => 'failed',
  ),
);
await sleep(1000);
doomed.kill();
const killedAt = performance.now();
const ticketIds = [...queued, ...(await seated)];

// By then anyone who had not resumed would have been removed.
await sleep(killedAt + LEASE_MS + GRACE_MS + 1000 - performance.now());
const judge = createLobby({
  store: redisStore({ url: options.redisUrl }),
  modes: { four: { capacity: 4 }, jammed: { capacity: 2, maxRooms: 1 } },
});
const stored = await Promise.all(clients.map(({ player }) => judge.locate(player.id)));
const keptPlace = (_: unknown, i: number): boolean =>
  [stored[i], clients[i]!.location].every(
    (at) => at?.ticket?.id === ticketIds[i] && at?.disconnectedUntil === undefined,
  );
answer({
  clients: clients.length,
  dropped: dropped.size,
  resumed: resumed.size,
  'all back after ms': Math.round(resumedAt - killedAt),
  'lost their place': clients.length - clients.filter(keptPlace).length,
});
