import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A loopback TCP proxy in front of a server, which can slow its replies or swallow them. */
export async function startProxy(target: { readonly port: number }, { delayMs = 0 } = {}) {
  const sockets = new Set<Socket>();
  let isDeaf = false;
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: target.port, noDelay: true });
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        near.destroy();
        far.destroy();
      });
    }
    near.pipe(far);
    far.on('data', (chunk) => {
      if (isDeaf) return;
      if (delayMs === 0) near.write(chunk);
      else setTimeout(() => near.write(chunk), delayMs);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  function cut(): void {
    for (const socket of sockets) socket.destroy();
    isDeaf = false;
  }

  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Lets requests through and loses their replies, until `cut`. */
    loseReplies: (): void => void (isDeaf = true),
    /** Breaks every connection; new ones work. */
    cut,
    async stop(): Promise<void> {
      cut();
      await once(server.close(), 'close');
    },
  };
}
