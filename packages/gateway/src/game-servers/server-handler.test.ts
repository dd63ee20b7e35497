import { createServerHandler } from '@lobby-sdk/gateway';
import { serverPool, summaries } from 'lobby-sdk/stages';
import { describe, expect, it } from 'vitest';
import { listen, openLobby, serve } from '../gateway/serve.fixture.js';

async function start() {
  const servers = serverPool({ secret: 's'.repeat(32) });
  const results = summaries();
  const lobby = openLobby({ capacity: 2, plugins: [servers, results] });
  const keys = new Map([
    ['key-1', 'one'],
    ['key-2', 'two'],
  ]);
  const authenticate = (token) => keys.get(token);
  const { address } = await listen(
    createServerHandler({ lobby, servers, authenticate, maxBodyBytes: 2000 }),
  );
  const as = (token) => async (action, body) => {
    const response = await fetch(`http://${address}/servers/${action}`, {
      method: 'POST',
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const answer = await response.json();
    return response.ok ? answer : `${response.status} ${answer.error.code}`;
  };
  const { client } = await serve(lobby, { servers, summaries: results });
  const [one, two] = [as('key-1'), as('key-2')];
  await one('register', { slots: 1, connection: { port: 7777 } });
  const [ada, bo] = [await client('ada'), await client('bo')];
  await Promise.all([ada.join(), bo.join()]);
  await two('register', { slots: 1, connection: { port: 8888 } });
  const [{ id: matchId }] = (await one('heartbeat')).offers;
  return { lobby, client, as, one, two, ada, bo, matchId };
}

describe('a game server over HTTP', () => {
  it('takes a match, lets its players in, and finishes it', async () => {
    const { one, ada, client, matchId } = await start();
    await ada.waitFor(({ state }) => state === 'loading');
    expect(await one('acknowledge', { matchId })).toMatchObject({
      id: matchId,
      seed: expect.any(Number),
    });
    const { match } = await ada.waitFor(({ state }) => state === 'in-match');
    expect(match.connection).toEqual({ port: 7777 });

    const { token } = await ada.request('servers.token');
    expect(await one('redeem', { token })).toMatchObject({ playerId: 'ada' });
    expect(await one('redeem', { token })).toBe('409 TOKEN_USED');
    expect((await one('orders')).running).toEqual([{ matchId, expected: ['bo'], bots: [] }]);
    expect(await one('abandon', { matchId, playerId: 'bo' })).toEqual({ abandoned: true });

    const result = { matchId, ranks: { ada: 1, bo: 2 } };
    expect([await one('finish', result), await one('finish', result)]).toEqual([{}, {}]);
    expect(await one('finish', { matchId, ranks: { ada: 2, bo: 1 } })).toBe('409 RESULT_CONFLICT');
    expect(await ada.request('summaries.get', { matchId })).toMatchObject({ abandoned: ['bo'] });
    expect(await (await client('cy')).request('summaries.get', { matchId })).toBeNull();
    await one('drain');
    expect((await one('heartbeat')).draining).toBe(true);
    await one('unregister');
    expect(await one('heartbeat')).toBe('404 SERVER_NOT_FOUND');
  });

  it('cannot touch another server’s match or players', async () => {
    const { lobby, one, two, ada, matchId } = await start();
    expect(await two('acknowledge', { matchId })).toBe('409 OFFER_WITHDRAWN');
    await one('acknowledge', { matchId });
    const { token } = await ada.request('servers.token');
    expect(await two('redeem', { token })).toBe('409 TOKEN_INVALID');
    expect(await two('finish', { matchId, ranks: [1, 2] })).toBe('403 NOT_YOUR_MATCH');
    expect(await two('cancel', { matchId })).toBe('403 NOT_YOUR_MATCH');
    expect(await two('abandon', { matchId, playerId: 'ada' })).toBe('403 NOT_YOUR_MATCH');
    expect(await two('register', { id: 'one', slots: 1, connection: 1 })).toBe(
      '400 INVALID_ARGUMENT',
    );
    await lobby.join({ id: 'cy' });
    expect(await one('abandon', { matchId, playerId: 'cy' })).toEqual({ abandoned: false });
    expect(await lobby.getMatch(matchId)).toMatchObject({ state: 'running', abandoned: [] });
    await one('cancel', { matchId, reason: 'crashed' });
    expect((await lobby.getMatch(matchId)).reason).toBe('crashed');
  });

  it('is told what is wrong with a request', async () => {
    const { as, one } = await start();
    expect(await as()('heartbeat')).toBe('401 UNAUTHENTICATED');
    expect(await as('ada')('heartbeat')).toBe('401 UNAUTHENTICATED');
    expect(await one('constructor')).toBe('404 UNKNOWN_METHOD');
    expect(await one('register', '{')).toBe('400 INVALID_ARGUMENT');
    expect(await one('register', { slots: 0 })).toBe('400 INVALID_ARGUMENT');
    expect(await one('redeem', { token: 'x'.repeat(5000) })).toBe('413 BODY_TOO_LARGE');
  });
});
