import * as social from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { ladder as createLadder } from 'lobby-sdk/ratings';
import { expect, it, vi } from 'vitest';
import { onBothStores, soon, troubledWorld } from '../../../../test/group-fixtures.js';

const { erasePlayer, exportPlayer } = social;

/** Gives the player `gone` something in every part. */
async function liveALife({ onError, namespace, ...options }, own = (part) => part) {
  const shared = { ...options, onError, namespace };
  const friends = own(social.createFriends(shared));
  const conduct = own(social.createConduct(shared));
  const ladder = createLadder();
  const plugins = [friends, ladder, conduct];
  const lobby = own(createLobby({ ...options, name: namespace, capacity: 2, plugins }));
  const parties = own(social.createParties({ ...shared, lobby }));
  const clans = own(social.createClans(shared));
  const finder = own(social.createFinder({ ...shared, parties }));
  const chat = own(social.createChat(shared));

  await Promise.all(['gone', 'bob'].map((id) => lobby.join({ id })));
  await lobby.finish((await lobby.locate('bob')).match.id, { ranks: [1, 2] });
  await soon(async () => expect(await friends.recent('bob')).toHaveLength(1));
  await friends.avoid('gone', 'bob');
  for (const id of ['ada', 'zed']) await friends.request(id, 'gone');
  await friends.accept('gone', 'ada');
  await friends.block('gone', 'eve');
  await friends.connect('gone');
  await friends.setStatus('gone', 'invisible');
  await finder.apply('gone', (await finder.post('cy', { mode: 'duel' })).id, { note: 'me' });
  await finder.post({ id: 'gone', rating: 1777 }, { mode: 'duel' });
  await parties.invite('cy', 'gone');
  const clan = await clans.create('gone', { name: 'Owls' });
  await clans.invite('gone', 'ada');
  await clans.invite('gone', 'zed');
  await clans.accept('ada', clan.id);
  return { friends, parties, clans, finder, ladder, chat, conduct };
}

onBothStores((open) => {
  it('exports a player from every part, and erases them, ratings included', async () => {
    const world = open();
    const parts = await liveALife(world.process(), world.own);
    const unrated = JSON.stringify(await parts.ladder.exportPlayer('nobody')).replace(
      'nobody',
      'gone',
    );
    await soon(async () =>
      expect(JSON.stringify(await parts.ladder.exportPlayer('gone'))).not.toBe(unrated),
    );
    expect(await exportPlayer('gone', parts)).toMatchObject({
      friends: {
        friends: ['ada'],
        incoming: ['zed'],
        blocked: ['eve'],
        avoid: ['bob'],
        invisible: true,
      },
      parties: { membership: { player: { rating: 1777 } }, invites: [{ from: 'cy' }] },
      clans: { membership: { name: 'Owls', isLeader: true } },
      finder: { post: { mode: 'duel' }, applications: [{ note: 'me' }] },
    });
    await erasePlayer('gone', parts);
    const blank = JSON.stringify(await exportPlayer('nobody', parts)).replaceAll('nobody', 'gone');
    expect(JSON.stringify(await exportPlayer('gone', parts))).toBe(blank);
    expect((await parts.clans.of('ada')).leaderId).toBe('ada');
    for (const id of ['ada', 'zed', 'bob', 'cy']) {
      expect(JSON.stringify(await exportPlayer(id, parts))).not.toContain('gone');
    }
  });
});

it('leaves no record that names an erased player in any part', async () => {
  const { process, clock, leftovers } = troubledWorld();
  const parts = await liveALife({ ...process().options, namespace: 'game' });
  const traces = async () => (await leftovers()).filter((text) => text.includes('gone'));
  expect((await traces()).length).toBeGreaterThan(8);
  await erasePlayer('gone', parts);
  await clock.advance(11 * 60_000);
  expect(await traces()).toEqual([]);
});

it('erases from the other parts when one fails, and names it', async () => {
  const fail = () => Promise.reject(new Error('offline'));
  const broken = { exportPlayer: fail, erasePlayer: fail };
  const sound = { exportPlayer: async () => 1, erasePlayer: vi.fn() };
  await expect(erasePlayer('ada', { broken, sound })).rejects.toMatchObject({
    code: 'ERASE_INCOMPLETE',
    details: { parts: ['broken'] },
  });
  expect(sound.erasePlayer).toHaveBeenCalledWith('ada');
  await expect(exportPlayer('ada', { broken, sound })).rejects.toThrow('offline');
  await expect(erasePlayer('ada', { sound, lobby: {} })).rejects.toThrow(/parts.lobby/);
  await expect(erasePlayer('ada', {})).rejects.toThrow(/at least one/);
  expect(sound.erasePlayer).toHaveBeenCalledOnce();
});
