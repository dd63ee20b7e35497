import { expect, it } from 'vitest';
import { eventually, openLobby, serve } from '../gateway/serve.fixture.js';

it.each(['leave', 'abandon'])(
  'keeps a delayed %s from touching the player’s next ticket',
  async (method) => {
    const lobby = openLobby({ capacity: 2 });
    const held = [];
    const slow = {
      ...lobby,
      [method]: (...args) =>
        new Promise((resolve) => held.push(() => resolve(lobby[method](...args)))),
    };
    const ada = await (await serve(slow)).client('ada');
    await ada.request('join', {});
    const answer = ada[method]();
    await eventually(() => expect(held).toHaveLength(1));

    await lobby.leave('ada');
    await Promise.all([lobby.join({ id: 'ada' }), lobby.join({ id: 'bo' })]);
    held[0]();
    expect(await answer).toBe(false);
    expect(await lobby.locate('ada')).toMatchObject({ state: 'in-match' });
  },
);
