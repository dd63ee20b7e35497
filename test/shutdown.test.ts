import { redisStore } from '@lobby-sdk/adapters-redis';
import { createGateway } from '@lobby-sdk/gateway';
import { createChat, createFriends } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { openLobby, rawClient } from '../packages/gateway/src/gateway/serve.fixture.js';
import { forTest } from './redis-fixtures.js';
import { startRedis } from './redis-server.js';

it('refuses a reconnect after closing, so that a server without a handler can close', async () => {
  const [server, lobby] = [createServer(), openLobby({ capacity: 2 })];
  onTestFinished(() => server.closeAllConnections());
  createGateway({ server, lobby, authenticate: (id) => ({ id }) });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await lobby.backend.close();
  await expect(rawClient(`ws://127.0.0.1:${server.address().port}`)).rejects.toThrow('404');
  await once(server.close(), 'close');
});

it('does not complain of a store that is closed after its backend, while Redis is down', async () => {
  const redis = await forTest(startRedis());
  const store = redisStore({ url: redis.url });
  const codes = [];
  const onError = ({ code }) => void codes.push(code);
  const friends = createFriends({ onError });
  const lobby = createLobby({ capacity: 2, store, plugins: [friends] });
  lobby.on('error', onError);
  const chat = createChat({ lobby, onError });
  await friends.connect('ada');
  await chat.connect('ada', () => {});

  await redis.kill();
  await lobby.backend.close();
  await store.close();
  await Promise.all([friends.close(), chat.close(), lobby.close()]);
  expect(codes).not.toContain('STORE_CLOSED');
});
