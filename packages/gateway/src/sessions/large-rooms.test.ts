import { publicView } from 'lobby-sdk';
import { readyCheck, vote } from 'lobby-sdk/stages';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const SIZE = 100;
const ids = Array.from({ length: SIZE }, (_, at) => `7656119${String(at).padStart(10, '0')}`);
const STAGES = {
  readyCheck: { stage: readyCheck(), action: { type: 'accept' } },
  vote: { stage: vote({ options: ['dust', 'nuke'] }), action: { type: 'vote', option: 'dust' } },
};

/** A full room whose stage has just begun. Both the lobby and the gateway keep the manual clock. */
async function fullRoom(stage, { isHosted = false, keepsLists = false } = {}) {
  const clock = manualClock();
  const lobby = openLobby({ capacity: SIZE, stages: [stage], clock, storeTiming: { clock } });
  const authenticate = (id) => ({ id, name: `Player ${id.slice(-4)}` });
  const { url, client } = await serve(lobby, { clock, authenticate, heartbeatMs: 60_000 });
  const roomId = isHosted ? (await lobby.createRoom()).id : undefined;
  await Promise.all(ids.map((id) => lobby.join(authenticate(id), { roomId })));
  async function connect(token: string) {
    const raw = await rawClient(url);
    await raw.ask('hello', { version: 1, token, keepsLists });
    raw.texts.length = 0;
    return raw;
  }
  return { clock, lobby, connect, client };
}

const pushesOf = ({ texts }) =>
  texts.map((text) => JSON.parse(text)).flatMap(({ event, data }) => (event ? [data] : []));

describe('a stage of 100 players', () => {
  it.each([
    { name: 'readyCheck', isHosted: false, keepsLists: false, megabytes: 3 },
    { name: 'readyCheck', isHosted: false, keepsLists: true, megabytes: 3 },
    { name: 'readyCheck', isHosted: true, keepsLists: true, megabytes: 1 },
    { name: 'vote', isHosted: false, keepsLists: true, megabytes: 1 },
    // Two whole locations each, one for their answer and one for the start, are 3 MB already.
    { name: 'readyCheck', isHosted: true, keepsLists: false, megabytes: 3.2 },
    { name: 'vote', isHosted: false, keepsLists: false, megabytes: 3.2 },
  ])(
    'sends under $megabytes MB: $name, hosted $isHosted, keepsLists $keepsLists',
    async ({ name, megabytes, ...options }) => {
      const { stage, action } = STAGES[name];
      const { clock, connect } = await fullRoom(stage, options);
      const clients = await Promise.all(ids.map(connect));
      for (const client of clients) {
        expect(await client.ask('act', action)).toMatchObject({ result: null });
        await clock.advance(100);
      }
      await eventually(() =>
        clients.forEach((client) => expect(pushesOf(client).at(-1).state).toBe('in-match')),
      );
      const bytes = clients.flatMap(({ texts }) => texts).join('').length;
      expect(bytes).toBeLessThan(megabytes * 1e6);
    },
    60_000,
  );

  it('pushes a player’s own answer before its reply, and others’ after a pause', async () => {
    const { clock, connect } = await fullRoom(readyCheck());
    const [ada, bo] = await Promise.all(ids.slice(0, 2).map(connect));
    await ada.ask('act', { type: 'accept' });
    expect(JSON.parse(ada.texts[0]).data.stage.view).toMatchObject({ hasAccepted: true });
    await bo.ask('ping');
    expect(pushesOf(bo)).toEqual([]);
    await clock.advance(2000);
    await eventually(() =>
      expect(pushesOf(bo)).toMatchObject([{ stage: { view: { accepted: 1 } } }]),
    );
  });

  it('gives the client’s user whole locations, although lists are left out', async () => {
    const { lobby, client } = await fullRoom(readyCheck(), { isHosted: true });
    const ada = await client(ids[0]);
    ada.location.room.players.reverse();
    await ada.act({ type: 'accept' });
    expect(ada.location).toEqual(publicView(await lobby.locate(ids[0]), ids[0]));
  });
});
