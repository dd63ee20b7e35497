// The `ws` package and nothing else: the most that a gateway built on it could do.
import { WebSocketServer } from 'ws';

const server = new WebSocketServer({ port: 0, host: '127.0.0.1', clientTracking: false });
server.on('connection', (socket) => socket.on('message', (data) => socket.send(String(data))));
server.on('listening', () => process.send!(server.address()));
process.on('disconnect', () => process.exit());
