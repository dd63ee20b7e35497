import { createGateway } from '@lobby-sdk/gateway';
import { LobbyError, memoryStore, skillWindow } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';
import { eventually, listen, openLobby, rawClient, serve } from './serve.fixture.js';

const ids = (location) => location.room?.players.map(({ id }) => id).join();

describe('queueing through a gateway', () => {
  it('seats two clients and pushes the match with its connection details', async () => {
    const lobby = openLobby({ modes: { duel: { capacity: 2 } }, onMatch: () => ({ port: 7777 }) });
    const { client } = await serve(lobby);
    const [ada, bo] = await Promise.all([client('ada'), client('bo')]);
    expect([ada.player, ada.location]).toEqual([{ id: 'ada', name: 'ADA' }, null]);

    const seat = await ada.join({ mode: 'duel' });
    expect(seat).toEqual(await lobby.join({ id: 'ada' }));
    expect(await ada.join({ mode: 'duel' })).toEqual(seat);
    await bo.join();
    const { match } = await ada.waitFor(({ state }) => state === 'in-match');
    expect(match.connection).toEqual({ port: 7777 });
    await expect(ada.leave()).rejects.toMatchObject({ code: 'MATCH_IN_PROGRESS' });

    await lobby.finish(match.id, { ranks: [1, 2] });
    const after = await bo.waitFor(({ state }) => state === 'post-match');
    expect(after.match.result).toEqual({ ranks: [1, 2] });
  });

  it('lets players on different gateways meet, and shows who comes and goes', async () => {
    const store = memoryStore();
    const open = () => serve(openLobby({ capacity: 3, store }));
    const [east, west] = [await open(), await open()];
    const [ada, bo, cy] = [
      await east.client('ada'),
      await west.client('bo'),
      await west.client('cy'),
    ];
    await ada.join();
    await bo.join();
    await ada.waitFor((location) => ids(location) === 'ada,bo');
    expect(await bo.leave()).toBe(true);
    expect(bo.location).toEqual({ state: 'removed', reason: 'left' });
    await ada.waitFor((location) => ids(location) === 'ada');
    await Promise.all([bo.join(), cy.join()]);
    await ada.waitFor(({ state }) => state === 'in-match');
    expect(await cy.abandon()).toBe(true);
    await ada.waitFor(({ match }) => match.abandoned.includes('cy'));
  });

  it('explains a wait, and ends a waiting join when it is matched, aborted or expired', async () => {
    const clock = manualClock();
    const lobby = openLobby({ capacity: 2, strategy: skillWindow(), clock, ticketTtlMs: 5000 });
    const { client } = await serve(lobby);
    const ada = await client('ada');
    expect(await ada.explain()).toBeNull();

    const controller = new AbortController();
    const aborted = ada.join({ signal: controller.signal });
    await ada.waitFor(({ state }) => state === 'queued');
    expect(await ada.explain()).toMatchObject({ needed: 1, message: expect.any(String) });
    controller.abort();
    await expect(aborted).rejects.toMatchObject({ code: 'ABORTED' });

    const expired = ada.join().catch((error) => error);
    await ada.waitFor(({ state }) => state === 'queued');
    await clock.advance(5001);
    expect(await expired).toBeInstanceOf(LobbyError);
    expect((await expired).code).toBe('TICKET_EXPIRED');

    const seated = ada.join();
    await ada.waitFor(({ state }) => state === 'queued');
    await lobby.enqueue({ id: 'bo' });
    await lobby.tick();
    expect((await seated).roomId).toBe((await lobby.locate('bo')).room.id);
  });

  it('lists rooms, and joins one by id or by code', async () => {
    const lobby = openLobby({
      capacity: 4,
      rooms: [{ id: 'a' }, { id: 'b', data: { map: 'dust' } }],
    });
    const { client } = await serve(lobby);
    const [ada, bo] = [await client('ada'), await client('bo')];
    const { rooms } = await ada.listRooms({ where: { map: 'dust' } });
    expect((await ada.join({ roomId: rooms[0].id })).roomId).toBe('b');
    const { id, code } = await lobby.createRoom({ private: true });
    expect((await bo.join({ code })).roomId).toBe(id);
    await expect(ada.listRooms({ limit: 101 })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  });

  it('measures pings to the regions that answer, and queues with them', async () => {
    const region = await listen((_request, response) => response.end());
    const broken = await listen((request) => request.destroy());
    const regions = { eu: `http://${region.address}/`, us: `http://${broken.address}/` };
    const lobby = openLobby({ capacity: 3 });
    const { client } = await serve(lobby, { regions });
    const [ada, bo] = [await client('ada'), await client('bo')];
    const pings = await ada.measurePings();
    expect(pings).toEqual({ eu: expect.any(Number) });
    await ada.join();
    await bo.join({ pings: { us: 40, moon: 1 }, roles: ['tank'] });
    expect((await lobby.locate('ada')).room.players).toMatchObject([
      { pings },
      { roles: ['tank'] },
    ]);
    expect((await lobby.locate('bo')).ticket.players[0].pings).toEqual({ us: 40 });
  });

  it('carries the game’s own calls and messages', async () => {
    const calls = { echo: (player, data) => [player.id, data], nothing: () => {} };
    const { client, gateway } = await serve(openLobby({ capacity: 2 }), { calls });
    const ada = await client('__proto__');
    expect(await ada.call('echo', { a: '\ud800' })).toEqual(['__proto__', { a: '\ud800' }]);
    expect(await ada.call('nothing')).toBeNull();
    await expect(ada.call('constructor')).rejects.toMatchObject({ code: 'UNKNOWN_METHOD' });
    const heard = [];
    ada.on('message', (data) => heard.push(data));
    expect([gateway.send('__proto__', 'hi'), gateway.send('bo', 'hi')]).toEqual([true, false]);
    await eventually(() => expect(heard).toEqual(['hi']));
  });
});

describe('what a client may know and do', () => {
  it('needs authenticate', async () => {
    const { server } = await listen();
    const lobby = openLobby({ capacity: 2 });
    expect(() => createGateway({ server, lobby })).toThrow(/INVALID_OPTION.*authenticate/);
  });

  it('never sees ratings, pings, avoid lists, data, tokens, the seed or the quality', async () => {
    const lobby = openLobby({ capacity: 2, strategy: skillWindow(), rooms: 2 });
    const hidden = { rating: 1517.25, pings: { eu: 31 }, avoid: ['foe'], data: { vip: 'yes' } };
    const authenticate = (token) => ({ id: token.slice(7), ...hidden });
    const { url } = await serve(lobby, { authenticate });
    const [ada, bo] = [await rawClient(url, 'secret-ada'), await rawClient(url, 'secret-bo')];
    await Promise.all([ada.ask('join'), bo.ask('join')]);
    await lobby.tick();
    await ada.ask('listRooms');
    const { match } = await lobby.locate('ada');
    expect(match.quality).toBeDefined();
    await lobby.finish(match.id, { ranks: [1, 2] });
    await eventually(() => expect(ada.texts.at(-1)).toContain('post-match'));
    expect(ada.texts.join()).toContain('"bo"');
    expect(ada.texts.join()).not.toMatch(/1517\.25|rating|pings|foe|vip|secret|seed|quality/);
  });

  it('acts only as itself, with the rating and pings that the server gave it', async () => {
    const lobby = openLobby({ capacity: 3 });
    const authenticate = (id) => ({ id, rating: 1200, pings: { eu: 90 } });
    const ada = await rawClient((await serve(lobby, { authenticate })).url, 'ada');
    await lobby.join({ id: 'bo' });
    for (const params of [{ rating: 3000 }, { id: 'bo' }, { priority: 1e6 }, { ttlMs: 1e12 }]) {
      expect((await ada.ask('join', params)).error.code).toBe('INVALID_ARGUMENT');
    }
    expect((await ada.ask('leave', { playerId: 'bo' })).error.code).toBe('INVALID_ARGUMENT');
    for (const method of ['finish', 'cancel', 'status', 'locate', 'hello', '__proto__']) {
      expect((await ada.ask(method, {})).error.code).toBe('UNKNOWN_METHOD');
    }
    await ada.ask('join', { pings: { eu: 1 } });
    expect((await lobby.locate('bo')).room.players).toEqual([{ id: 'bo' }, authenticate('ada')]);
  });

  it('is refused a bad token, and tokens and exceptions stay out of messages and logs', async () => {
    const authenticate = (token) => {
      if (token === 'hunter2') throw new Error(`no database for ${token}`);
      return token === 'ada' ? { id: token } : token === 'odd' ? { id: 7 } : undefined;
    };
    const calls = { crash: () => Promise.reject(new Error('db.internal is down')) };
    const { client, errors } = await serve(openLobby({ capacity: 2 }), { authenticate, calls });
    await expect(client('stranger')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    await expect(client('hunter2')).rejects.toThrow(/^INTERNAL: the server failed/);
    await expect(client('odd')).rejects.toMatchObject({ code: 'INTERNAL' });
    await expect((await client('ada')).call('crash')).rejects.toThrow(
      /^INTERNAL: the server failed/,
    );
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringContaining('no database for <token>'),
      expect.stringContaining('authenticate().id is not valid'),
      expect.stringContaining('db.internal is down'),
    ]);
  });
});
