import { createChat } from '@lobby-sdk/social';
import { memoryStore } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

/** Three gateways, each with a lobby and a chat of its own, on one store. */
async function start(options = {}) {
  const clock = manualClock();
  const inner = memoryStore();
  const commits = [];
  const store = {
    ...inner,
    commit: (partition, commit) => (
      commits.push({ partition, ...commit }),
      inner.commit(partition, commit)
    ),
  };
  async function open() {
    const chat = createChat({ store, clock });
    onTestFinished(() => chat.close());
    return serve(openLobby({ capacity: 2, store, clock }), { chat, clock, ...options });
  }
  const debtWrites = () =>
    commits.filter(({ changes }) => changes.some(({ table }) => /debts$/i.test(table)));
  async function storedDebts() {
    const names = [...new Set(debtWrites().map(({ partition }) => partition))];
    const pages = await Promise.all(names.map((name) => inner.read(name, { kind: 'records' })));
    return pages
      .flatMap(({ records = [] }) => records)
      .filter(({ table }) => /debts$/i.test(table));
  }
  return { clock, debtWrites, storedDebts, gateways: [await open(), await open(), await open()] };
}

async function answered(raw, count, method, params) {
  let passed = 0;
  for (let i = 0; i < count; i++) if ('result' in (await raw.ask(method, params))) passed++;
  return passed;
}

const LINE = { channel: 'hall', text: 'hi' };
const ROOMY = { limits: { requestBurst: 10_000 } };

describe('a player’s allowance', () => {
  it.each([
    ['the same gateway', [0, 0, 0]],
    ['other gateways', [0, 1, 2]],
  ])('of requests is not renewed by reconnecting to %s', async (_name, route) => {
    const { gateways, clock } = await start();
    const passed = [];
    let raw;
    for (const at of route) {
      raw = await rawClient(gateways[at].url, 'ada');
      passed.push(await answered(raw, passed.length === 0 ? 110 : 30, 'ping'));
    }
    expect(passed).toEqual([100, 0, 0]);
    expect(await answered(await rawClient(gateways[2].url, 'bo'), 100, 'ping')).toBe(100);
    await clock.advance(7000);
    expect(await answered(raw, 100, 'ping')).toBe(100);
  });

  it('loses nothing to an honest reconnect', async () => {
    const { gateways } = await start();
    expect(await answered(await rawClient(gateways[0].url, 'ada'), 60, 'ping')).toBe(60);
    expect(await answered(await rawClient(gateways[0].url, 'ada'), 60, 'ping')).toBe(40);
  });

  it('counts requests that are sent behind hello', async () => {
    const { gateways } = await start();
    await answered(await rawClient(gateways[0].url, 'ada'), 100, 'ping');
    const raw = await rawClient(gateways[1].url);
    void raw.ask('hello', { version: 1, token: 'ada' });
    expect((await raw.ask('ping')).error).toMatchObject({
      code: 'RATE_LIMITED',
      details: { retryAfterMs: expect.any(Number) },
    });
  });

  it('of chat is not renewed on another gateway, and costs few writes', async () => {
    const { gateways, debtWrites } = await start(ROOMY);
    const passed = [];
    for (const { url } of gateways) {
      const raw = await rawClient(url, 'ada');
      passed.push(await answered(raw, 1, 'chat.sendDirect', { playerId: 'bo', text: 'hi' }));
      await raw.ask('chat.join', { channel: 'hall' });
      passed.push(await answered(raw, 60, 'chat.send', LINE));
    }
    expect(passed).toEqual([1, 49, 0, 0, 0, 0]);
    expect(debtWrites().filter(({ partition }) => partition.includes('chat')).length).toBeLessThan(
      6,
    );
  });

  it('of chat holds for a player who moves on after every few messages', async () => {
    const { gateways } = await start(ROOMY);
    let passed = 0;
    for (let hop = 0; hop < 20; hop++) {
      const raw = await rawClient(gateways[hop % 3].url, 'ada');
      await raw.ask('chat.join', { channel: 'hall' });
      passed += await answered(raw, 10, 'chat.send', LINE);
    }
    expect(passed).toBeLessThanOrEqual(50 + 13);
  });

  it('is not written for light use, and leaves nothing in the store', async () => {
    const { gateways, clock, debtWrites, storedDebts } = await start();
    const raw = await rawClient(gateways[0].url, 'ada');
    await raw.ask('chat.join', { channel: 'hall' });
    await clock.advance(5000);
    const before = debtWrites().length;
    for (let second = 0; second < 9; second++) {
      await answered(raw, 4, 'chat.send', LINE);
      await clock.advance(1000);
    }
    expect(debtWrites().length).toBe(before);
    await answered(raw, 60, 'chat.send', LINE);
    await gateways[0].gateway.close();
    expect(await storedDebts()).toHaveLength(2);
    await clock.advance(30_000);
    expect(await storedDebts()).toEqual([]);
  });

  it('covers requests that are still unanswered, across sockets', async () => {
    const calls = { hang: () => new Promise(() => {}) };
    const { gateways, clock } = await start({
      calls,
      limits: { requestBurst: 5 },
      heartbeatMs: 1e6,
    });
    const first = await rawClient(gateways[0].url, 'ada');
    for (let i = 0; i < 5; i++) void first.ask('call', { name: 'hang' });
    await first.ask('ping');
    await clock.advance(5000);
    const second = await rawClient(gateways[0].url, 'ada');
    expect((await second.ask('ping')).error.code).toBe('RATE_LIMITED');
    await clock.advance(60_000);
    expect((await second.ask('ping')).error).toBeUndefined();
  });
});

describe('reconnecting too often', () => {
  it('is refused on every gateway, and leaves the older socket working', async () => {
    const { gateways, clock } = await start();
    let held;
    for (let i = 0; i < 30; i++) held = await rawClient(gateways[i % 3].url, 'ada');
    for (const { url } of gateways) {
      const raw = await rawClient(url);
      expect((await raw.ask('hello', { version: 1, token: 'ada' })).error).toMatchObject({
        code: 'RATE_LIMITED',
        details: { retryAfterMs: 2000 },
      });
      expect(await raw.closed).toBe(4101);
    }
    await held.ask('join');
    expect(held.texts.at(-2)).toContain('"state":"seated"');
    await clock.advance(2000);
    await rawClient(gateways[0].url, 'ada');
    expect(await held.closed).toBe(4002);
  });

  it('makes the client wait, and then get in', async () => {
    let attempts = 0;
    const authenticate = (id) => (attempts++, { id });
    const limits = { connectBurst: 1, connectsPerSecond: 4 };
    const { gateways, clock } = await start({ authenticate, limits });
    const raw = await rawClient(gateways[0].url, 'ada');
    const connecting = gateways[1].client('ada');
    await eventually(() => expect(attempts).toBe(2));
    await raw.ask('leave');
    await clock.advance(250);
    expect((await connecting).status).toBe('online');
    expect(attempts).toBe(3);
  });
});

describe('a socket that has not signed in', () => {
  it('can make the gateway hold only a few frames', async () => {
    const { gateways } = await start({ authenticate: () => new Promise(() => {}) });
    const raw = await rawClient(gateways[0].url);
    void raw.ask('hello', { version: 1, token: 'ada' });
    const replies = Array.from({ length: 5 }, () => raw.ask('call', 'x'.repeat(16_000)));
    expect((await replies[4]).error.code).toBe('RATE_LIMITED');
    for (let i = 0; i < 100; i++) raw.socket.ping();
    expect(await raw.closed).toBe(4101);
  });
});
