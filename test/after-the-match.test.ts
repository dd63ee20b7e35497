// Parties, conduct and private rooms, as a rematch, a requeue or a no-show meets them.
import { createConduct, createFinder, createFriends, createParties } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { readyCheck, rematch } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { codeOf, onBothStores } from './group-fixtures.js';

onBothStores((open) => {
  function setUp(options, makePlugins = () => []) {
    const world = open();
    const { namespace: name, store, clock, onError } = world.process();
    const after = rematch();
    const plugins = makePlugins(world);
    const lobby = world.own(
      createLobby({ name, store, clock, ...options, plugins: [...plugins, after] }),
    );
    lobby.on('error', onError);
    const parties = world.own(
      createParties({
        ...world.process(),
        lobby,
        requireReady: false,
        modes: { duos: { maxSize: 2 } },
      }),
    );
    const each = async (ids, call) => {
      for (const id of ids) await call(id);
      await clock.advance(100);
    };
    const matchOf = async (id) => (await lobby.locate(id)).match;
    return {
      ...{ world, clock, lobby, parties, plugins, each, matchOf },
      enqueue: (ids, ticket) => each(ids, (id) => lobby.enqueue({ id }, ticket)),
      finish: async (id) => lobby.finish((await matchOf(id)).id),
      choose: (ids, choice) => each(ids, (id) => after.choose(id, choice)),
      stateOf: async (id) => (await lobby.locate(id)).state,
    };
  }

  /** The party of a and b, in a room with c and d. */
  async function partyInRoom(options) {
    const game = setUp({ capacity: 4, teams: 2, ...options });
    const { parties } = game;
    const { id } = await parties.create({ id: 'a' });
    await parties.invite('a', 'b');
    await parties.accept({ id: 'b' }, id);
    await parties.queue('a');
    await game.enqueue('cd');
    return { ...game, id, partyState: async () => (await parties.get(id)).state };
  }

  it.each([{ backfill: true }, { dropIn: true, minPlayers: 3 }, {}])(
    'rematches a private room that started short, and keeps it private, with %j',
    async (options) => {
      const { lobby, enqueue, finish, choose, matchOf } = setUp({ capacity: 4, ...options });
      const { id, code } = await lobby.createRoom({ private: true });
      await enqueue('ab', { code });
      await lobby.startRoom(id);
      await finish('a');
      await choose('ab', { type: 'rematch' });
      const { state, roomId } = await matchOf('a');
      expect([state, (await lobby.listRooms()).rooms]).toEqual(['running', []]);
      expect(await codeOf(lobby.join({ id: 'stranger' }, { roomId }))).toBe('ROOM_FULL');
    },
  );

  it('requeues a player as they were given, without what hooks had added', async () => {
    const { lobby, plugins, enqueue, finish, choose } = setUp({ capacity: 2 }, (world) => [
      world.own(createFriends(world.process())),
    ]);
    await enqueue('ab');
    await finish('a');
    await plugins[0].avoid('a', 'b');
    const given = { id: 'a', avoid: ['foe'], data: null };
    expect((await lobby.enqueue(given)).players[0].avoid).toEqual(['foe', 'b']);
    await enqueue('c');
    await finish('a');
    await plugins[0].clearPreference('a', 'b');
    await choose('a', { type: 'requeue' });
    expect((await lobby.locate('a')).ticket.players).toEqual([given]);
  });

  it('mends no conduct score in a hosted room', async () => {
    const { lobby, clock, plugins, enqueue, finish } = setUp({ capacity: 2 }, (world) => [
      world.own(createConduct(world.process())),
    ]);
    async function scoreAfterMatch(ticket) {
      await enqueue('ab', ticket);
      await finish('a');
      await clock.advance(100);
      return (await plugins[0].standing('a')).score;
    }
    await plugins[0].flagCheat('a', { id: '1', source: 'scanner', verdict: 'suspected' });
    const { score } = await plugins[0].standing('a');
    expect(await scoreAfterMatch({ roomId: (await lobby.createRoom()).id })).toBe(score);
    expect(await scoreAfterMatch()).toBe(score + 2);
  });

  it.each([
    ['kick', (parties) => parties.kick('a', 'b')],
    ['unqueue', (parties) => parties.unqueue('b')],
  ])('follows a party through a rematch and a requeue, which %s ends', async (_, end) => {
    const { parties, clock, finish, choose, partyState, stateOf } = await partyInRoom();
    await finish('a');
    await choose('abcd', { type: 'rematch' });
    expect(await partyState()).toBe('in-match');
    await finish('a');
    await choose('ab', { type: 'requeue', withTeam: true });
    expect(await partyState()).toBe('queueing');
    await end(parties);
    await clock.advance(100);
    expect([await partyState(), await stateOf('a')]).toEqual(['idle', 'removed']);
  });

  it('keeps track of a party that lost a member, and does not requeue the rest', async () => {
    const { lobby, parties, matchOf, partyState, stateOf } = await partyInRoom();
    await lobby.abandon('b');
    expect(await codeOf(parties.queue('a'))).toBe('ALREADY_JOINED');
    expect(await partyState()).toBe('in-match');
    await lobby.cancel((await matchOf('a')).id, { requeue: true });
    expect([await stateOf('a'), await stateOf('c')]).toEqual(['removed', 'seated']);
    expect(await codeOf(parties.queue('a'))).toBe('ok');
  });

  it('follows a party into a rematch after a newcomer has joined it', async () => {
    const { parties, id, finish, choose, partyState } = await partyInRoom();
    await parties.invite('a', 'e');
    await parties.accept({ id: 'e' }, id);
    await finish('a');
    await choose('abcd', { type: 'rematch' });
    expect(await partyState()).toBe('in-match');
  });

  it.each([
    ['one of them is kicked', [], ({ kick }) => kick('a', 'b'), 'removed'],
    ['the other member unqueues', [], ({ unqueue }) => unqueue('e'), 'removed'],
    ['the other member leaves', [], ({ leave }) => leave('e'), 'seated'],
    ['one unqueues after the other member left', ['e'], ({ unqueue }) => unqueue('b'), 'removed'],
    ['one leaves after the other member left', ['e'], ({ leave }) => leave('b'), 'removed'],
  ])('follows two of a party who requeue together, when %s', async (_, leavers, change, state) => {
    const game = setUp({ capacity: 6, teams: 2 });
    const { parties, enqueue, finish, choose, each, stateOf } = game;
    const { id } = await parties.create({ id: 'a' });
    await each('be', (other) => parties.invite('a', other));
    await each('be', (other) => parties.accept({ id: other }, id));
    await parties.queue('a');
    await enqueue('cdf');
    await finish('a');
    await each(leavers, parties.leave);
    await choose('ab', { type: 'requeue', withTeam: true });
    await choose('e', { type: 'decline' });
    expect((await parties.get(id)).state).toBe('queueing');
    await change(parties);
    await game.clock.advance(3000);
    expect(await stateOf('a')).toBe(state);
  });

  it.each([
    [{ map: 'harbour' }, 2],
    [{ map: 'harbour' }, undefined],
    [undefined, undefined],
  ])('rematches in the same permanent room, with %j and maxRooms %s', async (data, maxRooms) => {
    const rooms = [
      { id: 'first', data: { map: 'dunes' } },
      { id: 'second', data },
    ];
    const { enqueue, finish, choose, matchOf } = setUp({ capacity: 2, rooms, maxRooms });
    await enqueue('xyab');
    await finish('x');
    await finish('a');
    await choose('ab', { type: 'rematch' });
    const { state, roomId, roomData } = await matchOf('a');
    expect([state, roomId, roomData]).toEqual(['running', 'second', data]);
  });

  it('keeps a private room’s data in its rematch, beside a free permanent room', async () => {
    const rooms = [{ id: 'hall', data: { map: 'public' } }];
    const { lobby, enqueue, finish, choose, matchOf } = setUp({ capacity: 2, rooms });
    const { code } = await lobby.createRoom({ private: true, data: { map: 'ours' } });
    await enqueue('ab', { code });
    await finish('a');
    await choose('ab', { type: 'rematch' });
    expect(await matchOf('a')).toMatchObject({ state: 'running', roomData: { map: 'ours' } });
  });

  it('tells only the banned player that a ban stopped the rematch', async () => {
    const { lobby, plugins, enqueue, finish, choose } = setUp({ capacity: 2 }, (world) => [
      world.own(createConduct(world.process())),
    ]);
    await enqueue('ab');
    await finish('a');
    await choose('a', { type: 'rematch' });
    await plugins[0].penalize('a', {
      kind: 'temporary-ban',
      durationMs: 1e6,
      by: 'm',
      reason: 'x',
    });
    await choose('b', { type: 'rematch' });
    const failureOf = async (id) => (await lobby.locate(id)).plugins.rematch.failure;
    await expect.poll(() => failureOf('a')).toBe('BANNED');
    expect(await failureOf('b')).toBe('OTHER_PLAYER_REFUSED');
  });

  it('counts leaving a party in a stage as a dodge, also after a newcomer joined it', async () => {
    const { lobby, parties, clock, id, stateOf } = await partyInRoom({ stages: [readyCheck()] });
    await parties.invite('a', 'newcomer');
    await parties.accept({ id: 'newcomer' }, id);
    await clock.advance(100);
    expect(await stateOf('a')).toBe('stage');
    await parties.leave('b');
    await clock.advance(100);
    expect(await lobby.locate('b')).toMatchObject({ state: 'removed', reason: 'dodged' });
  });

  it('gives a party the mode of its latest post, unless that leaves no space', async () => {
    const { world, parties, id } = await partyInRoom();
    const finder = world.own(createFinder({ ...world.process(), parties }));
    await finder.post('a', { mode: 'squad' });
    expect(await codeOf(finder.post('a', { mode: 'duos' }))).toBe('PARTY_FULL');
    expect((await parties.get(id)).mode).toBe('squad');
  });
});
