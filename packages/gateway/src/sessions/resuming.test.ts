import { fork } from 'node:child_process';
import { once } from 'node:events';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { memoryStore, skillWindow } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startRedis } from '../../../../test/redis-server.js';
import { clientOf, eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const isAway = (lobby, id) =>
  eventually(async () => expect((await lobby.locate(id)).disconnectedUntil).toBeDefined());

describe('a lost connection', () => {
  it('leaves the queue after the grace time, unless the player is back', async () => {
    const clock = manualClock();
    const lobby = openLobby({ capacity: 4, clock });
    const { client } = await serve(lobby, { graceMs: 2000 });
    const [ada, bo] = [await client('ada'), await client('bo')];
    const [, seat] = [await ada.join(), await bo.join()];
    ada.close();
    bo.close();
    await Promise.all([isAway(lobby, 'ada'), isAway(lobby, 'bo')]);
    await clock.advance(1999);
    expect((await client('bo')).location.ticket.id).toBe(seat.ticketId);
    await clock.advance(1);
    expect(await lobby.locate('ada')).toEqual({ state: 'removed', reason: 'disconnected' });
    expect((await lobby.locate('bo')).state).toBe('seated');
  });

  it.each([false, true])('abandons a running match only with the option (%s)', async (abandons) => {
    const lobby = openLobby({ capacity: 2 });
    const { client, gateway } = await serve(lobby, { graceMs: 0, abandonOnDisconnect: abandons });
    await lobby.join({ id: 'bo' });
    await (await client('ada')).join();
    gateway.kick('ada');
    await gateway.close();
    expect((await lobby.locate('bo')).match.abandoned).toEqual(abandons ? ['ada'] : []);
  });

  it('takes with it a join that was still being admitted', async () => {
    let admit;
    const plugins = [{ name: 'slow', admit: () => new Promise((resolve) => (admit = resolve)) }];
    const lobby = openLobby({ capacity: 4, plugins });
    const { url, gateway } = await serve(lobby, { graceMs: 0 });
    const raw = await rawClient(url, 'ada');
    void raw.ask('join');
    await eventually(() => expect(admit).toBeDefined());
    const closed = gateway.close();
    await raw.closed;
    admit();
    await closed;
    expect((await lobby.locate('ada')).state).toBe('removed');
  });

  it.each(['the same', 'another'])('does nothing once replaced on %s gateway', async (where) => {
    const store = memoryStore();
    const lobby = openLobby({ capacity: 4, store });
    const first = await serve(lobby, { graceMs: 0 });
    const second = where === 'another' ? await serve(openLobby({ capacity: 4, store })) : first;
    const old = await first.client('ada');
    await old.join();
    const fresh = await second.client('ada');
    await eventually(() => expect(old.error?.code).toBe('REPLACED'));
    expect(await lobby.locate('ada')).not.toHaveProperty('disconnectedUntil');
    expect((await fresh.explain()).needed).toBe(3);
    expect(second.gateway.playerCount).toBe(1);
  });

  it('moves a waiting join to the next gateway, with its ticket', async () => {
    const options = { capacity: 2, strategy: skillWindow(), store: memoryStore() };
    const lobby = openLobby(options);
    const [first, second] = [await serve(openLobby(options)), await serve(lobby)];
    const ada = await clientOf([first.url, second.url], 'ada');
    const statuses = [];
    ada.on('status', (status) => statuses.push(status));
    const seat = ada.join();
    const { ticket } = await ada.waitFor(({ state }) => state === 'queued');
    await first.gateway.close();
    await (await second.client('bo')).join();
    expect((await seat).ticketId).toBe(ticket.id);
    expect(statuses).toEqual(['reconnecting', 'online']);
  });

  it('is still dealt with after an outage of the store, whose details clients never see', async () => {
    const inner = memoryStore();
    let isDown = false;
    const failing =
      (name) =>
      (...args) =>
        isDown ? Promise.reject(new Error('db.internal is down')) : inner[name](...args);
    const store = {
      ...inner,
      read: failing('read'),
      commit: failing('commit'),
      watch: (...args) => inner.watch(...args),
      close: () => inner.close(),
    };
    const lobby = openLobby({ capacity: 4, store, storeTiming: { timeoutMs: 100 } });
    lobby.on('error', () => {});
    const { client } = await serve(lobby, { graceMs: 0 });
    const [ada, bo] = [await client('ada'), await client('bo')];
    await Promise.all([ada.join(), bo.join()]);
    await ada.waitFor(({ room }) => room.players.length === 2);

    isDown = true;
    bo.close();
    for (const attempt of [() => ada.explain(), () => client('cy')]) {
      await expect(attempt()).rejects.toThrow(/^(UNAVAILABLE|OUTCOME_UNKNOWN): (?!.*internal)/);
    }
    isDown = false;
    await ada.waitFor(({ room }) => room.players.length === 1);
  });

  it('survives a killed gateway: one player resumes, and the other leaves', async () => {
    const redis = await startRedis();
    const store = redisStore({ url: redis.url });
    onTestFinished(() => store.close().then(() => redis.stop()));
    const lobby = openLobby({ capacity: 4, store, reconnectMs: 1000 });
    const survivor = await serve(lobby);
    const script = new URL('gateway-process.fixture.ts', import.meta.url);
    const child = fork(script, [redis.url], { execArgv: ['--import', 'tsx'] });
    onTestFinished(() => void child.kill());
    const [{ port }] = await once(child, 'message');
    const doomed = `ws://127.0.0.1:${port}`;

    const ada = await clientOf([doomed, survivor.url], 'ada');
    const seat = await ada.join();
    await (await rawClient(doomed, 'bo')).ask('join');
    await ada.waitFor(({ room }) => room.players.length === 2);
    child.kill('SIGKILL');

    const { ticket } = await ada.waitFor(({ room }) => room?.players.length !== 2);
    expect(ticket.id).toBe(seat.ticketId);
    expect(await lobby.locate('bo')).toEqual({ state: 'removed', reason: 'disconnected' });
  });
});
