import { Duplex } from 'node:stream';
import WebSocket from 'ws';

/**
 * Opens a real WebSocket to an HTTP server over a pair of streams. The kernel's sockets deliver when
 * they please, and a run on the manual clock could neither wait for them nor be repeated.
 * @returns The socket, and the function that cuts its line.
 */
export function dial(server) {
  const ends = [0, 1].map(
    (side) =>
      new Duplex({
        read() {},
        write(chunk, _encoding, done) {
          process.nextTick(() => ends[1 - side].push(chunk));
          done();
        },
        final(done) {
          process.nextTick(() => ends[1 - side].push(null));
          done();
        },
        destroy(error, done) {
          process.nextTick(() => ends[1 - side].destroy());
          done(error);
        },
      }),
  );
  server.emit('connection', ends[1]);
  const socket = new WebSocket('ws://gateway.invalid', {
    createConnection: () => ends[0],
    perMessageDeflate: false,
  });
  socket.on('error', () => {});
  return { socket, cut: () => ends[0].destroy() };
}
