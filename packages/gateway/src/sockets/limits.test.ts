import { manualClock } from 'lobby-sdk/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const start = (options) => serve(openLobby({ capacity: 4 }), options);

describe('a socket', () => {
  it('must begin with a hello of this version', async () => {
    const { url } = await start();
    const [rude, old] = [await rawClient(url), await rawClient(url)];
    expect((await rude.ask('join')).error.code).toBe('UNAUTHENTICATED');
    expect((await old.ask('hello', { version: 2, token: 'ada' })).error.code).toBe(
      'UNSUPPORTED_VERSION',
    );
    expect([await rude.closed, await old.closed]).toEqual([4001, 4003]);
  });

  it('may send requests straight after its hello', async () => {
    const raw = await rawClient((await start()).url);
    const [, joined] = await Promise.all([
      raw.ask('hello', { version: 1, token: 'ada' }),
      raw.ask('join'),
    ]);
    expect(joined.result.players).toEqual([{ id: 'ada', name: 'ADA' }]);
  });

  it.each([
    ['not JSON', 4000],
    ['null', 4000],
    ['{"method":"ping"}', 4000],
    [Buffer.from('{"id":1,"method":"ping"}'), 4000],
    ['x'.repeat(16_385), 1009],
  ])('is closed for a frame that cannot be answered (%#)', async (frame, code) => {
    const raw = await rawClient((await start()).url, 'ada');
    raw.socket.send(frame);
    expect(await raw.closed).toBe(code);
  });

  it('gets a reply to any request, and never causes a server fault', async () => {
    const { url, errors } = await start({ limits: { requestBurst: 10_000 } });
    const raw = await rawClient(url, 'ada');
    const methods = fc.constantFrom(
      'join',
      'leave',
      'explain',
      'listRooms',
      'act',
      'call',
      7,
      null,
    );
    const fields = fc.constantFrom(
      'mode',
      'roomId',
      'code',
      'pings',
      'type',
      'where',
      'cursor',
      'name',
    );
    const params = fc.oneof(fc.jsonValue(), fc.dictionary(fields, fc.jsonValue(), { maxKeys: 2 }));
    await fc.assert(
      fc.asyncProperty(methods, params, async (method, given) => {
        const reply = await raw.ask(method, given);
        expect('result' in reply).toBe(!('error' in reply));
      }),
      { seed: 1, numRuns: 300 },
    );
    expect(errors).toEqual([]);
  });

  it('is closed if it is not authenticated in time, even while authenticate hangs', async () => {
    const clock = manualClock();
    const { url } = await start({ clock, authenticate: () => new Promise(() => {}) });
    const [silent, stuck] = [await rawClient(url), await rawClient(url)];
    void stuck.ask('hello', { version: 1, token: 'ada' });
    await clock.advance(10_000);
    expect([await silent.closed, await stuck.closed]).toEqual([4100, 4100]);
  });

  it('is refused past its rate, recovers, and is closed if it floods', async () => {
    const clock = manualClock();
    const { url } = await start({ clock, limits: { requestBurst: 5, requestsPerSecond: 2 } });
    const raw = await rawClient(url, 'ada');
    const replies = await Promise.all(Array.from({ length: 7 }, () => raw.ask('ping')));
    expect(replies.map(({ error }) => error?.code).slice(4)).toEqual([
      undefined,
      'RATE_LIMITED',
      'RATE_LIMITED',
    ]);
    await clock.advance(2000);
    expect((await raw.ask('ping')).error).toBeUndefined();
    for (let i = 0; i < 20; i++) raw.socket.ping();
    expect(await raw.closed).toBe(4101);
  });

  it('is dropped when it does not read', async () => {
    const { url, gateway } = await start();
    (await rawClient(url, 'ada')).socket.pause();
    let sent = 0;
    while (sent < 1000 && gateway.send('ada', 'x'.repeat(100_000))) {
      sent++;
      await new Promise(setImmediate);
    }
    expect(sent).toBeLessThan(1000);
    expect(gateway.playerCount).toBe(0);
  });

  it('is dropped when it stops answering pings', async () => {
    const clock = manualClock();
    const { url, gateway } = await start({ clock });
    const [alive, dead] = [await rawClient(url, 'ada'), await rawClient(url, 'bo')];
    dead.socket.pause();
    await clock.advance(15_000);
    await alive.ask('ping');
    await clock.advance(15_000);
    expect([gateway.send('ada', 1), gateway.send('bo', 1)]).toEqual([true, false]);
  });

  it('is refused on another path, or past maxConnections', async () => {
    const { url, gateway } = await start({ path: '/lobby', limits: { maxConnections: 1 } });
    await expect(rawClient(url)).rejects.toThrow('404');
    const first = await rawClient(`${url}/lobby`, 'ada');
    await expect(rawClient(`${url}/lobby`)).rejects.toThrow('503');
    first.socket.close();
    await eventually(() => expect(gateway.playerCount).toBe(0));
    await eventually(() => rawClient(`${url}/lobby`));
  });
});
