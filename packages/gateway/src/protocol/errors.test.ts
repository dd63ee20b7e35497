import * as social from '@lobby-sdk/social';
import { LobbyError, Refusal } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const SECRET = 'postgres://root:hunter2@db';
const closing = (part) => (onTestFinished(() => part.close()), part);

/** A gateway on which every callback that runs for a request throws the same thing. */
async function start(thrown) {
  const fail = () => {
    throw thrown;
  };
  const lobby = openLobby({ capacity: 2, plugins: [{ name: 'levels', admit: fail }] });
  lobby.on('error', () => {});
  const parties = closing(social.createParties({ lobby }));
  const guilds = { get: fail, of: async () => undefined, watchPlayer: () => () => {} };
  const provider = {
    reentryMs: 0,
    authorize: fail,
    participants: async () => [],
    update: fail,
    remove: fail,
  };
  const served = await serve(lobby, {
    parties,
    finder: closing(social.createFinder({ parties, filter: fail })),
    clans: closing(social.createClans({ filter: fail })),
    chat: closing(social.createChat({ clans: guilds, filter: fail })),
    voice: closing(social.createVoice({ provider })),
    namedChannels: { voice: (_player, channel) => channel === 'open' || fail() },
    calls: { fail },
    clock: manualClock(),
  });
  return { ...served, ada: await rawClient(served.url, 'ada') };
}

describe.each([
  ['admit', 'join', {}, 'INTERNAL'],
  ['chat’s filter', 'chat.sendDirect', { playerId: 'bo', text: 'hi' }, 'INTERNAL'],
  ['the finder’s filter', 'finder.post', { mode: 'default', note: 'hi' }, 'INTERNAL'],
  ['a clan’s filter', 'clan.create', { name: 'Owls' }, 'INTERNAL'],
  ['a group source', 'chat.history', { channel: '@clan:owls' }, 'INTERNAL'],
  ['a channel’s gate', 'voice.join', { channel: 'staff' }, 'INTERNAL'],
  ['the voice provider', 'voice.join', { channel: 'open' }, 'UNAVAILABLE'],
])('what %s throws', (_name, method, params, code) => {
  it.each([
    ['an Error', new Error(SECRET)],
    [
      'a LobbyError with one of our codes',
      new LobbyError('ROOM_FULL', SECRET, { details: { SECRET } }),
    ],
  ])('is for the operator if it is %s', async (_kind, thrown) => {
    const { ada, errors } = await start(thrown);
    expect((await ada.ask(method, params)).error.code).toBe(code);
    expect(ada.texts.join()).not.toContain('hunter2');
    expect(errors).toMatchObject([{ message: expect.stringContaining(SECRET) }]);
  });

  it('is for the player if it is a Refusal', async () => {
    const told = { code: 'TOO_LOW', details: { level: 10 } };
    const { ada, errors } = await start(new Refusal('Reach level 10.', told));
    expect((await ada.ask(method, params)).error).toEqual({ ...told, message: 'Reach level 10.' });
    expect(errors).toEqual([]);
  });
});

describe('a call that throws', () => {
  const FAIL = { name: 'fail' };

  it('sends a Refusal whole', async () => {
    const { ada } = await start(new Refusal('Not now.'));
    expect((await ada.ask('call', FAIL)).error).toEqual({ code: 'REFUSED', message: 'Not now.' });
  });

  it('sends only the code of the game’s own LobbyError, and advises a Refusal', async () => {
    const { ada, errors } = await start(new LobbyError('NO_GOLD', SECRET, { details: { SECRET } }));
    expect((await ada.ask('call', FAIL)).error.code).toBe('NO_GOLD');
    expect(ada.texts.join()).not.toContain('hunter2');
    expect(errors).toMatchObject([{ message: expect.stringMatching(/hunter2.*new Refusal/) }]);
  });

  it('sends one of the lobby’s own refusals whole', async () => {
    const lobby = openLobby({ capacity: 2 });
    const calls = { enter: (player) => lobby.enqueue(player, { roomId: 'attic' }) };
    const { client, errors } = await serve(lobby, { calls });
    await expect((await client('ada')).call('enter')).rejects.toThrow(/^ROOM_NOT_FOUND.*attic/);
    expect(errors).toEqual([]);
  });

  it('reports an outage once, not for each request', async () => {
    const { ada, errors } = await start(new LobbyError('STORE_UNAVAILABLE', SECRET));
    for (let i = 0; i < 3; i++)
      expect((await ada.ask('call', FAIL)).error.code).toBe('UNAVAILABLE');
    expect(errors).toHaveLength(1);
  });

  it.each([
    ['a value that cannot be printed', Object.create(null)],
    ['a Refusal whose details are not JSON', new Refusal('No.', { details: { gold: 1n } })],
  ])('is answered when it is %s', async (_name, thrown) => {
    const { ada, errors } = await start(thrown);
    expect((await ada.ask('call', FAIL)).error.code).toBe('INTERNAL');
    expect(errors).toHaveLength(1);
  });
});

it('answers a frame that is nested thousands deep', async () => {
  const { ada, errors } = await start(new Error(SECRET));
  const deep = JSON.parse('['.repeat(2000) + ']'.repeat(2000));
  for (const [method, params] of [
    ['call', { name: 'fail', data: deep }],
    ['act', { type: 'x', deep }],
    ['finder.search', { mode: deep }],
    ['listRooms', { where: { deep } }],
  ]) {
    expect((await ada.ask(method, params)).error.code).toBe('INVALID_ARGUMENT');
  }
  expect(errors).toEqual([]);
});

describe('a post’s owner', () => {
  async function applied() {
    const friends = closing(social.createFriends());
    const parties = closing(social.createParties({ friends }));
    const finder = closing(social.createFinder({ parties, friends }));
    const { url } = await serve(openLobby({ capacity: 2 }), { finder });
    const post = await finder.post('ada', { mode: 'raid', minRating: 1400 });
    await finder.apply({ id: 'bo', rating: 1777.5 }, post.id);
    return { friends, parties, ada: await rawClient(url, 'ada') };
  }

  it('learns neither an applicant’s rating nor which party they chose instead', async () => {
    const { parties, ada } = await applied();
    const { id } = await parties.create('bo');
    expect((await ada.ask('finder.accept', { playerId: 'bo' })).error.code).toBe(
      'ALREADY_IN_PARTY',
    );
    expect(ada.texts.join()).not.toContain(id);
    expect(ada.texts.join()).not.toContain('1777.5');
  });

  it('is not told that an applicant has blocked them', async () => {
    const { friends, ada } = await applied();
    await friends.block('bo', 'ada');
    expect((await ada.ask('finder.accept', { playerId: 'bo' })).error.code).toBe('NO_APPLICATION');
  });
});
