import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { connect } from '@lobby-sdk/gateway/client';
import { build } from 'esbuild';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { eventually, listen, openLobby, serve } from '../gateway/serve.fixture.js';

/** Hands the test each socket that the client opens. */
function tapped() {
  const sockets = [];
  return { sockets, openSocket: (url) => sockets[sockets.push(new WebSocket(url)) - 1] };
}

describe('the client', () => {
  it('bundles for browsers in under 10 kB gzipped', async () => {
    const entryPoints = [fileURLToPath(new URL('index.ts', import.meta.url))];
    const options = {
      bundle: true,
      minify: true,
      write: false,
      format: 'esm',
      platform: 'browser',
    };
    const { outputFiles } = await build({ entryPoints, ...options });
    expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(10_000);
  });

  it('names a wrong option or address', async () => {
    const { address } = await listen((_request, response) => response.end());
    const url = `ws://${address}`;
    await expect(connect(url, {})).rejects.toThrow(/INVALID_OPTION: token/);
    await expect(connect(url, { token: '', retry: 1 })).rejects.toThrow(/INVALID_OPTION: retry/);
    await expect(connect(address, { token: '' })).rejects.toThrow(/INVALID_OPTION: url/);
    await expect(connect([url, url], { token: '', retryMs: 1 })).rejects.toThrow(/UNREACHABLE/);
  });

  it('repeats a join after a lost connection, but not a call that may have run', async () => {
    const slow = vi.fn(() => new Promise(() => {}));
    const { client } = await serve(openLobby({ capacity: 2 }), { calls: { slow } });
    const { sockets, openSocket } = tapped();
    const ada = await client('ada', { openSocket });
    const call = ada.call('slow').catch((error) => error.code);
    await eventually(() => expect(slow).toHaveBeenCalled());
    const seat = ada.join();
    sockets[0].terminate();
    expect(await call).toBe('OUTCOME_UNKNOWN');
    expect((await seat).mode).toBe('default');
    expect([slow.mock.calls.length, sockets.length]).toEqual([1, 2]);
  });

  it('doubles its wait between attempts, with a fresh token each time', async () => {
    const { client, gateway } = await serve(openLobby({ capacity: 2 }));
    const token = vi.fn(() => 'ada');
    await client('', { token, retryMs: 3.01, maxRetryMs: 20.01 });
    const random = vi.spyOn(Math, 'random').mockReturnValue(0);
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => [random, timers].forEach((spy) => spy.mockRestore()));
    await gateway.close();
    await eventually(() => expect(token.mock.calls.length).toBeGreaterThan(6));
    const waits = timers.mock.calls.map(([, ms]) => ms);
    expect(waits).toEqual(expect.arrayContaining([3.01, 6.02, 12.04, 20.01]));
    expect(waits).not.toContain(24.08);
  });

  it('notices a connection that has gone silent', async () => {
    const clock = { now: Date.now, schedule: () => () => {} };
    const { client } = await serve(openLobby({ capacity: 2 }), { heartbeatMs: 50, clock });
    const { sockets, openSocket } = tapped();
    const ada = await client('ada', { openSocket });
    sockets[0].pause();
    await eventually(() => expect([sockets.length > 1, ada.status]).toEqual([true, 'online']));
    sockets[0].terminate();
  });

  it('stops for good when it is kicked, or its token is no longer accepted', async () => {
    const { client, gateway } = await serve(openLobby({ capacity: 2 }));
    const { sockets, openSocket } = tapped();
    const tokens = ['bo', 'stranger'];
    const ada = await client('ada');
    const bo = await client('', { openSocket, token: () => tokens.shift() });
    expect([gateway.kick('ada'), gateway.kick('cy')]).toEqual([true, false]);
    await expect(ada.waitFor(() => false)).rejects.toMatchObject({ code: 'KICKED' });
    sockets[0].terminate();
    await expect(bo.waitFor(() => false)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    await expect(bo.join()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });

  it('holds no seat after an abort that crossed it on the wire', async () => {
    const lobby = openLobby({ capacity: 2, maxRooms: 1 });
    for (const id of ['bo', 'cy']) await lobby.join({ id });
    const ada = await (await serve(lobby)).client('ada');
    const controller = new AbortController();
    const joined = ada.join({ signal: controller.signal });
    await ada.waitFor(({ state }) => state === 'queued');
    await ada.explain();
    await lobby.finish((await lobby.locate('bo')).match.id);
    controller.abort();
    await expect(joined).rejects.toMatchObject({ code: 'ABORTED' });
    expect((await lobby.locate('ada')).state).toBe('removed');
  });

  it('fails a request that is too large once, and carries on', async () => {
    const { client } = await serve(openLobby({ capacity: 2 }));
    await expect(client('x'.repeat(20_000))).rejects.toThrow(/FRAME_TOO_LARGE/);
    const ada = await client('ada');
    await expect(ada.join({ mode: 'x'.repeat(20_000) })).rejects.toThrow(/FRAME_TOO_LARGE/);
    expect((await ada.join()).mode).toBe('default');
  });
});
