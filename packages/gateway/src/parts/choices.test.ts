import { createParties } from '@lobby-sdk/social';
import { latencyRegion } from 'lobby-sdk';
import { serverPool } from 'lobby-sdk/stages';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const regions = { eu: 'http://127.0.0.1/unused' };

async function start(lobbyOptions, options) {
  const lobby = openLobby({ capacity: 4, ...lobbyOptions });
  const parties = createParties({ lobby });
  onTestFinished(() => parties.close());
  const served = await serve(lobby, { parties, ...options });
  const ticket = async () => (await lobby.locate('ada'))?.ticket;
  return { ...served, lobby, ticket, ada: await rawClient(served.url, 'ada') };
}

describe('the regions that a client names', () => {
  it('may come from the gateway, a strategy or a server pool', async () => {
    const servers = serverPool({ secret: 'x'.repeat(32) });
    const strategy = latencyRegion({ regions: ['us'] });
    const { ada, ticket } = await start({ strategy, plugins: [servers] }, { regions });
    await servers.register({ id: 's', slots: 1, region: 'asia', connection: {} });
    const pings = JSON.parse('{"eu":1,"us":2,"asia":3,"ours":1,"constructor":1,"__proto__":1}');
    await ada.ask('join', { regions: ['eu', 'us', 'asia', 'us'], pings });
    expect((await ticket()).regions).toEqual(['eu', 'us', 'asia']);
    expect((await ticket()).players[0].pings).toEqual({ eu: 1, us: 2, asia: 3 });
  });

  it.each(['nowhere', '__proto__', 'toString'])(
    'may not include %s, alone or in a party',
    async (name) => {
      const { ada, errors } = await start({}, { regions });
      await ada.ask('party.create');
      for (const method of ['join', 'party.queue']) {
        expect((await ada.ask(method, { regions: ['eu', name] })).error).toMatchObject({
          code: 'UNKNOWN_REGION',
          details: { field: 'params.regions', regions: ['eu'] },
        });
      }
      expect(errors).toEqual([]);
    },
  );

  it('are refused on every path where the server has none, and the operator is told once', async () => {
    const { ada, errors } = await start();
    const pings = { ours: 1 };
    for (const [method, params] of [
      ['join', { pings }],
      ['join', { regions: ['ours'] }],
      ['party.create', { pings }],
      ['party.accept', { groupId: 'any', pings }],
      ['party.update', { pings }],
      ['party.queue', { regions: ['ours'] }],
    ]) {
      expect((await ada.ask(method, params)).error.code).toBe('UNKNOWN_REGION');
    }
    expect(errors).toMatchObject([{ code: 'NO_REGIONS' }]);
  });

  it('may be empty, as serialisers and measurePings leave them', async () => {
    const { ada, client, ticket, errors } = await start();
    await ada.ask('join', { mode: [], regions: [], pings: {}, roles: [] });
    expect((await ticket()).players).toEqual([{ id: 'ada', name: 'ADA' }]);
    const bo = await client('bo');
    await bo.measurePings();
    await bo.join();
    expect(errors).toEqual([]);
  });

  it('do not touch the pings that authenticate gave', async () => {
    const authenticate = (id) => ({ id, pings: { lan: 2 } });
    const { ada, ticket } = await start({}, { authenticate });
    await ada.ask('join', { pings: { ours: 1 } });
    expect((await ticket()).players[0].pings).toEqual({ lan: 2 });
  });

  it('cost no call to the lobby when the gateway lists them', async () => {
    const { ada, lobby } = await start({}, { regions });
    const asked = vi.spyOn(lobby, 'regions');
    expect((await ada.ask('join', { regions: ['eu'], pings: { eu: 9 } })).error).toBeUndefined();
    expect(asked).not.toHaveBeenCalled();
  });

  it('do not let a leave overtake the join that waits for them', async () => {
    const { ada, ticket } = await start({ strategy: latencyRegion({ regions: ['us'] }) });
    const [, left] = await Promise.all([ada.ask('join', { pings: { us: 9 } }), ada.ask('leave')]);
    expect([left.result, await ticket()]).toEqual([true, undefined]);
  });

  it('leave no ticket for a socket that closed while they were looked up', async () => {
    const { ada, lobby, gateway, ticket } = await start();
    let answer;
    vi.spyOn(lobby, 'regions').mockReturnValue(new Promise((resolve) => (answer = resolve)));
    void ada.ask('join', { regions: ['us'] });
    ada.socket.close();
    await eventually(() => expect(gateway.playerCount).toBe(0));
    answer(['us']);
    await lobby.tick();
    expect(await ticket()).toBeUndefined();
  });
});

it.each([
  ['roles', Array(33).fill('tank')],
  ['regions', Array(257).fill('eu')],
  ['mode', Array(257).fill('default')],
  ['pings', Object.fromEntries(Array.from({ length: 257 }, (_, i) => [i, 1]))],
])('refuses too many %s', async (field, value) => {
  const { ada } = await start({}, { regions });
  expect((await ada.ask('join', { [field]: value })).error).toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringMatching(/has over/),
  });
});
