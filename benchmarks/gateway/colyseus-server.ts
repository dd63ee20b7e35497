// Colyseus with its default transport. Its rooms have no state, and no timer of theirs fires.
import { createServer } from 'node:http';
import { Room, Server } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';

class Four extends Room {
  override maxClients = 4;
  override onCreate(): void {
    this.patchRate = 3_600_000;
  }
}

const server = createServer();
const transport = new WebSocketTransport({ server, pingInterval: 0 });
const colyseus = new Server({ transport, greet: false, gracefullyShutdown: false });
colyseus.define('four', Four);
await colyseus.listen(0, '127.0.0.1');
process.send!(server.address());
process.on('disconnect', () => process.exit());
