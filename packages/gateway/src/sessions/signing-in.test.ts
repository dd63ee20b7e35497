import { expect, it } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

it('keeps the newer socket when an older one is authenticated after it', async () => {
  let answer;
  const { url, client, gateway } = await serve(openLobby({ capacity: 2 }), {
    authenticate: (token) =>
      token === 'slow' ? new Promise((resolve) => (answer = resolve)) : { id: 'ada' },
  });
  const older = await rawClient(url);
  void older.ask('hello', { version: 1, token: 'slow' });
  await eventually(() => expect(answer).toBeDefined());
  const newer = await client('quick');
  answer({ id: 'ada' });
  expect(await older.closed).toBe(4002);
  expect(await newer.join()).toMatchObject({ mode: 'default' });
  expect(gateway.playerCount).toBe(1);
});

it.each([{ passwordHash: 'x' }, { rating: '1500' }])(
  'tells the operator, and not the client, that authenticate gave %o',
  async (wrong) => {
    const { client, errors } = await serve(openLobby({ capacity: 2 }), {
      authenticate: (id) => ({ id, ...wrong }),
    });
    await expect((await client('ada')).join()).rejects.toMatchObject({ code: 'INTERNAL' });
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringContaining(Object.keys(wrong)[0]),
    ]);
  },
);
