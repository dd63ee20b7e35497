import { createServer } from 'node:http';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createGateway } from '@lobby-sdk/gateway';
import { createLobby } from 'lobby-sdk';
import { machineMs } from './servers.js';

const { redisUrl, graceMs = 0, timesCommits } = JSON.parse(process.argv[2]!);
const lobby = createLobby({
  store: redisUrl ? redisStore({ url: redisUrl }) : undefined,
  modes: { four: { capacity: 4 }, jammed: { capacity: 2, maxRooms: 1 } },
});

// Registered before the gateway's listeners, so these run first once a commit has landed.
const commits = { seated: {} as Record<string, number>, started: {} as Record<string, number> };
if (timesCommits) {
  lobby.on('ticket:seated', ({ players }) => (commits.seated[players[0]!.id] = machineMs()));
  lobby.on('match:started', ({ id }) => (commits.started[id] = machineMs()));
}

const server = createServer();
createGateway({
  server,
  lobby,
  authenticate: (id) => ({ id }),
  graceMs,
  abandonOnDisconnect: true,
});
server.listen({ port: 0, host: '127.0.0.1' }, () => process.send!(server.address()));

process.on('disconnect', () => process.exit());
process.on('message', (question) => {
  if (question === 'memory') gc!();
  process.send!(question === 'memory' ? process.memoryUsage() : commits);
});
