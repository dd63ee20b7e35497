import { Refusal } from 'lobby-sdk';
import { expect, it, vi } from 'vitest';
import { eventually, openLobby, serve } from './serve.fixture.js';

it('serves the requests and pushes of a game’s own part, and stops it', async () => {
  const [stop, close, sessions] = [vi.fn(), vi.fn(), []];
  const shop = {
    handlers: {
      'shop.buy': ({ player }, { item }) => {
        if (item === 'crown') throw new Refusal('Sold out.');
        if (item === 'bug') throw new Error('database password');
        return { owner: player.id, item };
      },
    },
    follow: (session) => (sessions.push(session), [stop]),
    close,
  };
  const { client, gateway, errors } = await serve(openLobby({ capacity: 2 }), { parts: [shop] });
  const ada = await client('ada');
  expect(await ada.request('shop.buy', { item: 'hat' })).toEqual({ owner: 'ada', item: 'hat' });
  await expect(ada.request('shop.buy', { item: 'crown' })).rejects.toThrow('Sold out.');
  await expect(ada.request('shop.buy', { item: 'bug' })).rejects.not.toThrow('password');
  expect(errors).toHaveLength(1);

  const offers = [];
  ada.on('shop.offer', (offer) => offers.push(offer));
  sessions[0].push('shop.offer', 'boots');
  await eventually(() => expect(offers).toEqual(['boots']));
  await gateway.close();
  expect([stop.mock.calls.length, close.mock.calls.length]).toEqual([1, 1]);
});

it('refuses a part that takes a method which already exists', async () => {
  const parts = [{ handlers: { join: () => null } }];
  await expect(serve(openLobby({ capacity: 2 }), { parts })).rejects.toThrow(/"join"/);
});

it.each([
  ['throws', () => JSON.parse('{')],
  ['rejects', async () => JSON.parse('{')],
])('goes on closing when a part’s close %s', async (_how, close) => {
  const [lobby, next] = [openLobby({ capacity: 2 }), { close: vi.fn() }];
  const { client, gateway, errors } = await serve(lobby, { parts: [{ close }, next] });
  await client('ada');
  await lobby.backend.close();
  expect(errors).toMatchObject([{ cause: expect.any(SyntaxError) }]);
  expect(next.close).toHaveBeenCalledOnce();
  expect(gateway.playerCount).toBe(0);
});
