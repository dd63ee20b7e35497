import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { expect, it, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { scratchFile } from '../../../../test/scratch-file.js';
import { clientOf, openLobby, serve } from './serve.fixture.js';

const SELF_SIGNED =
  'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';

it('serves wss to clients that trust its certificate, and tells the others why not', async () => {
  const keyPath = scratchFile('key.pem', '');
  const cert = execFileSync('openssl', [...SELF_SIGNED.split(' '), '-keyout', keyPath], {
    stdio: 'pipe',
  });
  const server = createServer({ key: readFileSync(keyPath), cert }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  await serve(openLobby({ capacity: 2, onMatch: () => ({ port: 7777 }) }), { server });
  const url = `wss://127.0.0.1:${server.address().port}`;
  const trusting = (ca) => ({ openSocket: (to) => new WebSocket(to, { ca }) });

  await expect(clientOf(url, 'cy', trusting())).rejects.toThrow(/UNREACHABLE.*self.signed/);
  const ada = await clientOf(url, 'ada', trusting(cert));
  const bo = await clientOf(url, 'bo', trusting(cert));
  await Promise.all([ada.join(), bo.join()]);
  const { match } = await ada.waitFor(({ state }) => state === 'in-match');
  expect(match.connection).toEqual({ port: 7777 });
});
