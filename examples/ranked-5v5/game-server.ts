// A game server. Players connect with a token, and once all ten are in it plays a game of dice.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Match, MatchReport } from 'lobby-sdk';
import type { Call, Reply, ServerApi } from './server-api.js';

const HEARTBEAT_MS = 200;
const [serverId, region] = process.argv.slice(2) as [string, string];

const pending = new Map<number, (reply: Reply) => void>();
let calls = 0;
process.on('message', (reply: Reply) => pending.get(reply.id)!(reply));
process.on('disconnect', () => process.exit());

async function call<Name extends keyof ServerApi>(
  name: Name,
  ...args: Parameters<ServerApi[Name]>
): Promise<Awaited<ReturnType<ServerApi[Name]>>> {
  const id = calls++;
  process.send!({ id, name, args } satisfies Call, () => {});
  const { value, error } = await new Promise<Reply>((resolve) => pending.set(id, resolve));
  pending.delete(id);
  if (error !== undefined) throw new Error(error);
  return value as Awaited<ReturnType<ServerApi[Name]>>;
}

function play({ seed, players }: Match): MatchReport {
  const roll = (i: number) => (seed >>> i) % 13;
  return {
    scores: Object.fromEntries(players.map(({ id }, i) => [id, roll(i)])),
    playerStats: Object.fromEntries(
      players.map(({ id }, i) => [id, { kills: roll(i), deaths: roll(i + 10) }]),
    ),
    highlights: players.map(({ id }, i) => ({ playerId: id, data: { streak: roll(i) >> 1 } })),
  };
}

const http = createServer((request, response) => {
  call('redeem', serverId, request.headers.authorization?.replace('Bearer ', '') ?? '').then(
    () => response.writeHead(204).end(),
    () => response.writeHead(403).end(),
  );
});
await once(http.listen(0, '127.0.0.1'), 'listening');
const connection = { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}` };
await call('register', { id: serverId, region, slots: 2, connection, bootId: randomUUID() });

const matches = new Map<string, Match>();
for (;;) {
  const { offers, running } = await call('heartbeat', serverId);
  for (const { id } of offers) {
    await call('acknowledge', serverId, id).then((match) => matches.set(id, match), console.error);
  }
  for (const { matchId, expected } of running) {
    if (expected.length > 0) continue;
    await call('finish', matchId, play(matches.get(matchId)!));
    matches.delete(matchId);
  }
  await sleep(HEARTBEAT_MS);
}
