// Each request reaches its own call, with the connected player and the other the right way round.
import * as social from '@lobby-sdk/social';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, openLobby, serve } from '../gateway/serve.fixture.js';

const [ADA, BO] = [{ playerId: 'ada' }, { playerId: 'bo' }];

async function start() {
  const conduct = social.createConduct();
  const friends = social.createFriends();
  const lobby = openLobby({
    modes: { duel: { capacity: 2 }, squad: { capacity: 8, minPlayers: 2 } },
    plugins: [conduct, friends],
  });
  const parties = social.createParties({ lobby });
  const inVoice = new Set();
  const provider = {
    reentryMs: 0,
    authorize: async (_room, { playerId }) => void inVoice.add(playerId),
    participants: async () => [...inVoice].map((playerId) => ({ playerId, canSpeak: true })),
    update: async () => {},
    remove: async (_room, playerId) => void inVoice.delete(playerId),
  };
  const parts = {
    conduct,
    friends,
    parties,
    clans: social.createClans({ lobby }),
    finder: social.createFinder({ parties }),
    chat: social.createChat(),
    voice: social.createVoice({ parties, provider }),
  };
  for (const part of Object.values(parts)) onTestFinished(() => part.close());
  const { client, errors } = await serve(lobby, parts);
  onTestFinished(() => expect(errors).toEqual([]));
  const clients = [await client('ada'), await client('bo')];
  const [ada, bo] = clients.map((each) => each.request.bind(each));
  async function play() {
    await Promise.all(clients.map((each) => each.join({ mode: 'duel' })));
    const { match } = await clients[0].waitFor(({ state }) => state === 'in-match');
    await lobby.finish(match.id, { ranks: [1, 2] });
    return match.id;
  }
  return { ...parts, lobby, inVoice, ada, bo, play };
}

describe('a request that is passed through', () => {
  it.each([
    ['party', 'parties', {}],
    ['clan', 'clans', { name: 'Owls' }],
  ])('manages the members of a %s', async (kind, part, profile) => {
    const { ada, bo, [part]: groups } = await start();
    const { id: groupId } = await ada(`${kind}.create`, profile);
    const invite = () => ada(`${kind}.invite`, BO);
    const enter = () => invite().then(() => bo(`${kind}.accept`, { groupId }));
    const members = async () => (await groups.get(groupId))?.members.map(({ id }) => id);

    expect(await invite()).toMatchObject({ groupId, from: 'ada', to: 'bo' });
    expect([await ada(`${kind}.revoke`, BO), await groups.invites('bo')]).toEqual([true, []]);
    await invite();
    expect([await bo(`${kind}.decline`, { groupId }), await groups.invites('bo')]).toEqual([
      true,
      [],
    ]);
    await enter();
    await ada(`${kind}.kick`, BO);
    expect(await members()).toEqual(['ada']);
    await enter();
    await ada(`${kind}.promote`, BO);
    expect((await groups.get(groupId)).leaderId).toBe('bo');
    expect([await ada(`${kind}.leave`), await members()]).toEqual([true, ['bo']]);
    await bo(`${kind}.disband`);
    expect(await members()).toBeUndefined();
  });

  it('queues a party in its mode with its updated roles, and leaves its voice channel', async () => {
    const { ada, lobby, inVoice } = await start();
    await ada('party.create');
    await ada('party.setMode', { mode: 'squad' });
    await ada('party.update', { roles: ['tank'] });
    await ada('party.queue');
    expect((await lobby.locate('ada')).ticket).toMatchObject({
      modes: ['squad'],
      players: [{ roles: ['tank'] }],
    });
    const [channel] = await ada('voice.channels');
    await ada('voice.join', { channel });
    expect([...inVoice]).toEqual(['ada']);
    await ada('voice.leave', { channel });
    await eventually(() => expect([...inVoice]).toEqual([]));
  });

  it('edits a clan, and starts its room', async () => {
    const { ada, bo, clans, lobby } = await start();
    const { id: groupId } = await ada('clan.create', { name: 'Owls' });
    await ada('clan.invite', BO);
    await bo('clan.accept', { groupId });
    await ada('clan.edit', { tag: 'OWL' });
    await ada('clan.setRole', { ...BO, role: 'officer' });
    expect(await clans.get(groupId)).toMatchObject({
      name: 'Owls',
      tag: 'OWL',
      members: [{ id: 'ada' }, { id: 'bo', role: 'officer' }],
    });
    for (const member of [ada, bo]) await member('clan.joinLobby', { mode: 'squad' });
    expect((await lobby.getMatch(await ada('clan.startLobby'))).players).toHaveLength(2);
  });

  it('makes and ends friendships and blocks', async () => {
    const { ada, bo, friends } = await start();
    expect(await ada('friends.request', BO)).toBe('requested');
    expect(await bo('friends.decline', ADA)).toBe(true);
    expect(await bo('friends.request', ADA)).toBe('requested');
    await ada('friends.accept', BO);
    await bo('friends.setStatus', { status: 'away' });
    await eventually(async () =>
      expect(await ada('friends.presence')).toEqual([{ ...BO, status: 'away' }]),
    );
    expect(await ada('friends.remove', BO)).toBe(true);
    await ada('friends.block', BO);
    expect(await friends.list('ada')).toMatchObject({ friends: [], blocked: ['bo'] });
    expect(await ada('friends.unblock', BO)).toBe(true);
  });

  it('prefers, avoids and commends a player who was met', async () => {
    const { ada, bo, play } = await start();
    const matchId = await play();
    await eventually(async () =>
      expect(await ada('friends.recent')).toMatchObject([{ ...BO, matchId }]),
    );
    await ada('friends.prefer', BO);
    expect(await ada('friends.preferences')).toEqual({ prefer: ['bo'], avoid: [] });
    await ada('friends.avoid', BO);
    expect(await ada('friends.preferences')).toEqual({ prefer: [], avoid: ['bo'] });
    expect(await ada('friends.clearPreference', BO)).toBe(true);
    expect(await ada('conduct.commend', { ...BO, matchId })).toBeNull();
    await eventually(async () => expect((await ada('conduct.commendations', BO)).count).toBe(1));
    expect((await bo('conduct.commendations', ADA)).count).toBe(0);
  });

  it('takes back applications and posts', async () => {
    const { ada, bo } = await start();
    const { id: postId } = await ada('finder.post', { mode: 'squad' });
    await bo('finder.apply', { postId });
    expect(await bo('finder.withdraw', { postId })).toBe(true);
    expect(await ada('finder.decline', BO)).toBe(false);
    await bo('finder.apply', { postId });
    expect(await ada('finder.decline', BO)).toBe(true);
    expect(await ada('finder.remove')).toBe(true);
    await eventually(async () => expect((await bo('finder.search')).posts).toEqual([]));
  });

  it('reads and leaves a channel, and mutes and blocks', async () => {
    const { ada, bo } = await start();
    const hall = { channel: 'hall' };
    for (const member of [ada, bo]) await member('chat.join', hall);
    const { seq } = await bo('chat.send', { ...hall, text: 'one' });
    for (let i = 0; i < 2; i++) await bo('chat.send', { ...hall, text: 'two', id: 'once' });
    expect(await ada('chat.history', { ...hall, after: seq })).toMatchObject([{ text: 'two' }]);
    expect(await bo('chat.leave', hall)).toBe(true);
    expect(await ada('chat.members', hall)).toEqual(['ada']);
    for (const [action, expected] of [
      ['mute', { muted: ['bo'], blocked: [] }],
      ['unmute', { muted: [], blocked: [] }],
      ['block', { muted: [], blocked: ['bo'] }],
      ['unblock', { muted: [], blocked: [] }],
    ]) {
      await ada(`chat.${action}`, BO);
      expect(await ada('chat.mutes')).toEqual(expected);
    }
  });
});
