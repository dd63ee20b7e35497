// A gateway in a process of its own, for tests to kill. It sends its port to its parent.
import { createServer } from 'node:http';
import { createGateway } from '../index.js';
import { createLobby } from 'lobby-sdk';
// eslint-disable-next-line no-restricted-imports -- only tests run this file
import { redisStore } from '@lobby-sdk/adapters-redis';

const store = redisStore({ url: process.argv[2] });
const lobby = createLobby({ capacity: 4, store, reconnectMs: 1000 });
const server = createServer();
createGateway({ server, lobby, authenticate: (id) => ({ id }) });
server.listen(0, '127.0.0.1', () => process.send!(server.address()));
process.on('disconnect', () => process.exit());
