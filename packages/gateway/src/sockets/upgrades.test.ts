import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { createGateway } from '@lobby-sdk/gateway';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { clientOf, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const authenticate = (id) => ({ id });

async function start(options) {
  const lobby = openLobby({ capacity: 2 });
  const served = await serve(lobby, { path: '/a', ...options });
  const add = (path, create = createGateway) => {
    const gateway = create({ server: served.server, lobby, authenticate, path });
    onTestFinished(() => gateway.close());
    return gateway;
  };
  return { ...served, add };
}

/** Sends an upgrade request, and resolves once the server has it. */
async function knock(server, path) {
  const socket = connect(server.address().port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const arrived = new Promise((resolve) =>
    server.once('upgrade', (_request, stream) => resolve(stream)),
  );
  socket.write(
    `GET ${path} HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`,
  );
  return { socket, stream: await arrived };
}

describe('gateways that share a server', () => {
  it.each([
    ['one copy', () => createGateway],
    [
      'an ESM and a CJS copy',
      () => createRequire(import.meta.url)('@lobby-sdk/gateway').createGateway,
    ],
  ])('serve their own paths and answer any other with 404, as %s', async (_name, load) => {
    const { url, add, gateway } = await start();
    const second = add('/b', load());
    await Promise.all([clientOf(`${url}/a`, 'ada'), clientOf(`${url}/b?x=1`, 'bo')]);
    expect([gateway.playerCount, second.playerCount]).toEqual([1, 1]);
    await expect(rawClient(`${url}/c`)).rejects.toThrow('404');
  });

  it('cannot have one path, until the first is closed', async () => {
    const { url, add, gateway, server } = await start();
    expect(() => add('/a')).toThrow(/INVALID_OPTION.*already serves "\/a"/);
    await gateway.close();
    expect(server.listenerCount('upgrade')).toBe(0);
    add('/a');
    await clientOf(`${url}/a`, 'ada');
  });
});

describe('a gateway beside another upgrade listener', () => {
  it('answers 404 for a path that the other ignores', async () => {
    const clock = manualClock();
    const { server } = await start({ clock });
    server.on('upgrade', () => {});
    const { socket } = await knock(server, '/c');
    await clock.advance(10_000);
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 404/);
    await once(socket, 'close');
  });

  it('survives the reset of a request that nobody has answered', async () => {
    const { server, url } = await start();
    server.on('upgrade', () => {});
    const { socket, stream } = await knock(server, '/c');
    socket.resetAndDestroy();
    await new Promise((resolve) => stream.on('close', resolve));
    await clientOf(`${url}/a`, 'ada');
  });

  it.each([0, 5000])('leaves alone a socket that the other takes after %i ms', async (delayMs) => {
    const clock = manualClock();
    const { server, url } = await start({ clock });
    const echo = new WebSocketServer({ noServer: true });
    const arrived = once(server, 'upgrade');
    server.on('upgrade', (request, stream, head) => {
      const take = () =>
        echo.handleUpgrade(request, stream, head, (socket) =>
          socket.on('message', (data) => socket.send(String(data))),
        );
      if (delayMs === 0) take();
      else clock.schedule(delayMs, take);
    });
    const opening = rawClient(`${url}/echo`);
    await arrived;
    await clock.advance(60_000);
    expect(await (await opening).ask('hi')).toMatchObject({ method: 'hi' });
  });
});
