// Two processes share one lobby: REDIS_URL=redis://localhost:6379 npx tsx examples/two-processes.ts
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby } from 'lobby-sdk';

const side = process.argv[2] ?? 'east';
const other = side === 'east' && once(fork(fileURLToPath(import.meta.url), ['west']), 'exit');

const store = redisStore({ url: process.env.REDIS_URL });
const lobby = createLobby({
  name: 'two-processes',
  capacity: 4,
  store,
  async onMatch(match) {
    console.log(`${side} launches ${match.players.map(({ id }) => id).join(', ')}`);
    await lobby.finish(match.id);
  },
});

// Six players each: the second room can fill only with players of both processes.
for (let i = 1; i <= 6; i++) await lobby.join({ id: `${side}-${i}` });
await other;
await lobby.idle();
await lobby.close();
await store.close();
