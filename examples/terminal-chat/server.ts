// A chat server on loopback. Usage: server.ts [PORT]
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createGateway } from '@lobby-sdk/gateway';
import { createChat } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';

const server = createServer().listen(Number(process.argv[2] ?? 3000), '127.0.0.1');
createGateway({
  server,
  lobby: createLobby({ capacity: 2 }),
  chat: createChat(),
  // There is no login here: the token is the name. A real server looks the token up.
  authenticate: (name) => (name.length >= 1 && name.length <= 64 ? { id: name } : undefined),
});
await once(server, 'listening');
console.log(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
