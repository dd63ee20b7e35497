import { createFriends, createParties } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { codeOf, ODD_IDS, onBothStores, soon } from '../../../../test/group-fixtures.js';

const idsOf = (party) => party?.members.map(({ id }) => id);

onBothStores((open) => {
  function setUp(options = {}, lobbyOptions = {}) {
    const world = open();
    const start = () => {
      const shared = world.process();
      const { store, clock, namespace: name } = shared;
      const modes = { duos: { capacity: 4, teams: 2, ...lobbyOptions }, squads: { capacity: 8 } };
      const lobby = world.own(createLobby({ name, store, clock, modes }));
      return [world.own(createParties({ ...shared, lobby, ...options })), lobby];
    };
    const [[here, lobby], [there]] = [start(), start()];
    async function partyOf(leader, ...others) {
      const { id } = await here.create(leader);
      for (const other of others) {
        await here.invite(leader, other);
        await there.accept(other, id);
        await there.setReady(other, true);
      }
      return id;
    }
    return { ...world, here, there, lobby, partyOf };
  }

  it('invites on one process and accepts on another', async () => {
    const { here, there, clock } = setUp();
    const { id } = await here.create({ id: 'ada', name: 'Ada', rating: 2000 });
    const invite = await here.invite('ada', 'bob');
    const expiresAt = clock.now() + 60_000;
    expect(invite).toEqual({ groupId: id, from: 'ada', to: 'bob', expiresAt });
    expect(await there.invites('bob')).toEqual([invite]);
    expect((await there.get(id)).invited).toEqual(['bob']);
    const party = await there.accept('bob', id);
    expect(party).toEqual({
      id,
      leaderId: 'ada',
      members: [
        { id: 'ada', name: 'Ada', ready: false, joinedAt: clock.now() },
        { id: 'bob', ready: false, joinedAt: clock.now() },
      ],
      invited: [],
      maxSize: 8,
      state: 'idle',
    });
    expect(await there.accept('bob', id)).toEqual(party);
    party.members.length = 0;
    expect(idsOf(await here.of('bob'))).toEqual(['ada', 'bob']);
    expect(await here.invites('bob')).toEqual([]);
  });

  it('ends an invite after 60 s, or when it is declined, revoked or its sender goes', async () => {
    const { here, there, clock, partyOf } = setUp();
    const id = await partyOf('ada', 'zed');
    for (const invitee of ['bob', 'cy', 'di', 'eve']) await here.invite('ada', invitee);
    expect(await there.decline('cy', id)).toBe(true);
    expect(await there.decline('cy', id)).toBe(false);
    expect(await there.revoke('ada', 'di')).toBe(true);
    await clock.advance(59_999);
    await there.accept('eve', id);
    await clock.advance(1);
    await here.invite('ada', 'fay');
    await here.leave('ada');
    for (const invitee of ['bob', 'cy', 'di', 'fay', 'stranger']) {
      expect(await codeOf(there.accept(invitee, id))).toBe('NOT_INVITED');
      expect(await there.invites(invitee)).toEqual([]);
    }
  });

  it('refuses actions without the right, and changes nothing', async () => {
    const { here, there, partyOf } = setUp();
    const id = await partyOf('ada', 'bob', 'cy');
    const before = await here.get(id);
    for (const [actor, code] of [
      ['bob', 'NOT_LEADER'],
      ['eve', 'NOT_IN_PARTY'],
    ]) {
      const calls = [
        ...['invite', 'revoke', 'kick', 'promote'].map((action) => there[action](actor, 'cy')),
        there.disband(actor),
        there.setMode(actor, 'squads'),
        there.queue(actor, { mode: 'squads' }),
      ];
      expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => code));
    }
    expect(await codeOf(here.kick('ada', 'eve'))).toBe('NOT_A_MEMBER');
    expect(await codeOf(here.kick('ada', 'ada'))).toBe('INVALID_ARGUMENT');
    expect(await codeOf(here.create('bob'))).toBe('ALREADY_IN_PARTY');
    await expect(here.invite('ada', 7)).rejects.toThrow(/inviteeId/);
    await expect(here.create({ id: 'x', data: 'x'.repeat(1e6) })).rejects.toThrow(/limit/);
    expect(await here.get(id)).toEqual(before);
  });

  it('passes the lead to the longest-serving member, and ends with the last', async () => {
    const { here, there, partyOf } = setUp();
    const id = await partyOf('zed', 'cy', 'bob', 'ada');
    await here.promote('zed', 'ada');
    await there.kick('ada', 'zed');
    await there.leave('ada');
    expect((await here.get(id)).leaderId).toBe('cy');
    expect([await here.leave('cy'), await here.leave('cy')]).toEqual([true, false]);
    await here.leave('bob');
    expect(await there.get(id)).toBeUndefined();
    expect((await there.create('zed')).id).not.toBe(id);
  });

  it('limits size by mode, also when the last place is raced for', async () => {
    const { here, there, partyOf } = setUp({ modes: { duos: { maxSize: 2 } } });
    const { id } = await here.create('ada', { mode: 'duos' });
    await Promise.all([here.invite('ada', 'bob'), here.invite('ada', 'cy')]);
    const codes = await Promise.all([here.accept('bob', id), there.accept('cy', id)].map(codeOf));
    expect(codes.toSorted()).toEqual(['PARTY_FULL', 'ok']);
    expect(await codeOf(here.create(codes[0] === 'ok' ? 'cy' : 'bob'))).toBe('ok');
    await partyOf('x', 'y', 'z');
    expect(await codeOf(here.setMode('x', 'duos'))).toBe('PARTY_TOO_LARGE');
    expect(await codeOf(here.queue('x', { mode: ['squads', 'duos'] }))).toBe('PARTY_TOO_LARGE');
  });

  it('puts a player in one party when they accept two invites at once', async () => {
    const { here, there } = setUp();
    const ids = [(await here.create('a')).id, (await there.create('b')).id];
    for (let round = 0; round < 20; round++) {
      await Promise.all([here.invite('a', 'p'), there.invite('b', 'p')]);
      const accepts = [here.accept('p', ids[0]), there.accept('p', ids[1])];
      const codes = await Promise.all(accepts.map(codeOf));
      expect(codes.toSorted()).toEqual(['ALREADY_IN_PARTY', 'ok']);
      expect((await here.of('p')).id).toBe(ids[codes.indexOf('ok')]);
      expect(idsOf(await here.get(ids[1 - codes.indexOf('ok')]))).toHaveLength(1);
      await here.leave('p');
    }
  });

  it('queues as one ticket once all are ready, and follows it into a match', async () => {
    const { here, there, lobby, partyOf } = setUp();
    const id = await partyOf('ada', 'bob');
    const states = [];
    there.watchPlayer('bob', (party) => states.push(party.state));
    await there.setReady('bob', false);
    expect(await codeOf(here.queue('ada', { mode: 'duos' }))).toBe('NOT_READY');
    await there.setReady('bob', true);
    await there.update({ id: 'bob', rating: 1800 });
    await here.setMode('ada', 'duos');
    const ticket = await here.queue('ada');
    expect(ticket.players).toEqual([{ id: 'ada' }, { id: 'bob', rating: 1800 }]);
    expect((await there.queue('ada')).id).toBe(ticket.id);
    await soon(() => expect(states.at(-1)).toBe('queueing'));
    await lobby.join([{ id: 'x' }, { id: 'y' }], { mode: 'duos' });
    await soon(() => expect(states.at(-1)).toBe('in-match'));
    await lobby.finish((await there.get(id)).matchId);
    await soon(() => expect(states.at(-1)).toBe('idle'));
    await here.queue('ada');
    expect([await there.unqueue('bob'), await there.unqueue('bob')]).toEqual([true, false]);
    expect((await here.get(id)).state).toBe('idle');
  });

  it.each([
    ['leaves', (parties) => parties.leave('bob')],
    ['is kicked', (parties) => parties.kick('ada', 'bob')],
    ['joins', (parties, id) => parties.accept('cy', id)],
    ['disbands', (parties) => parties.disband('ada')],
  ])('cancels the ticket when somebody %s, even while it is being made', async (_, change) => {
    for (const isRace of [false, true]) {
      const { here, there, lobby, partyOf } = setUp();
      const id = await partyOf('ada', 'bob');
      await here.invite('ada', 'cy');
      const queued = codeOf(here.queue('ada', { mode: 'squads' }));
      if (!isRace) expect(await queued).toBe('ok');
      await Promise.all([change(there, id), queued]);
      const players = (await lobby.locate('ada'))?.ticket?.players.map(({ id }) => id);
      expect([undefined, idsOf(await here.get(id))]).toContainEqual(players);
      if (!isRace) expect(players).toBeUndefined();
    }
  });

  it('lets a match go on when a member leaves, but not its ticket wait again', async () => {
    const { here, lobby, partyOf, clock } = setUp();
    const id = await partyOf('ada', 'bob');
    await here.queue('ada', { mode: 'duos' });
    await lobby.join([{ id: 'x' }, { id: 'y' }], { mode: 'duos' });
    await here.leave('bob');
    const { state, matchId } = await here.get(id);
    expect(state).toBe('in-match');
    await lobby.abandon('x');
    await lobby.cancel(matchId, { requeue: true });
    await clock.advance(5000);
    await soon(async () => expect((await lobby.locate('ada')).state).toBe('removed'));
  });

  it('blames a dodge on the member who left during a stage', async () => {
    const { here, lobby, partyOf } = setUp({}, { stages: [readyCheck()] });
    await partyOf('ada', 'bob');
    await here.queue('ada', { mode: 'duos' });
    await lobby.join([{ id: 'x' }, { id: 'y' }], { mode: 'duos' });
    await here.leave('bob');
    expect(await lobby.locate('bob')).toMatchObject({ state: 'removed', reason: 'dodged' });
    expect((await lobby.locate('x')).state).toBe('seated');
  });

  it('pushes invites and party changes, until the watch is ended', async () => {
    const { here, there, errors } = setUp();
    const [invites, mine, whole] = [[], [], []];
    there.watchInvites('bob', (open) => invites.push(open.length));
    const stop = there.watchPlayer('bob', (party) => mine.push(idsOf(party)));
    await soon(() => expect([invites, mine]).toEqual([[0], [undefined]]));
    const { id } = await here.create('ada');
    there.watch(id, (party) => whole.push(idsOf(party)));
    there.watchPlayer('nobody', () => Promise.reject(new Error('oops')));
    await here.invite('ada', 'bob');
    await soon(() => expect(invites).toEqual([0, 1]));
    await here.accept('bob', id);
    await soon(() => expect([invites.at(-1), mine.at(-1)]).toEqual([0, ['ada', 'bob']]));
    stop();
    await here.disband('ada');
    await soon(() => expect(whole.at(-1)).toBeUndefined());
    expect(mine).toEqual([undefined, ['ada', 'bob']]);
    expect(errors.splice(0).map(({ code }) => code)).toEqual(['LISTENER_FAILED']);
  });

  it('disbands a party that has been idle', async () => {
    const { here, partyOf, clock } = setUp({ idleMs: 5000 });
    await partyOf('ada', 'bob');
    await clock.advance(4000);
    await here.setReady('bob', false);
    await clock.advance(4999);
    expect(await here.of('ada')).toBeDefined();
    await clock.advance(1);
    expect(await here.of('ada')).toBeUndefined();
  });

  it('shuts out a player whom the inviter has blocked since', async () => {
    const world = open();
    const friends = world.own(createFriends(world.process()));
    const parties = world.own(createParties({ ...world.process(), friends }));
    const { id } = await parties.create('ada');
    await parties.invite('ada', 'bob');
    await friends.block('ada', 'bob');
    expect(await codeOf(parties.accept('bob', id))).toBe('BLOCKED');
    expect(idsOf(await parties.get(id))).toEqual(['ada']);
  });

  it('refuses invites past a block and past the limit', async () => {
    const world = open();
    const friends = world.own(createFriends(world.process()));
    const parties = world.own(createParties({ ...world.process(), friends }));
    await friends.block('bob', 'ada');
    await parties.create('ada');
    expect(await codeOf(parties.invite('ada', 'bob'))).toBe('BLOCKED');
    const invites = Array.from({ length: 101 }, (_, i) => codeOf(parties.invite('ada', `${i}`)));
    expect((await Promise.all(invites)).filter((code) => code !== 'ok')).toEqual([
      'TOO_MANY_INVITES',
    ]);
    expect(await codeOf(parties.queue('ada'))).toBe('INVALID_OPTION');
  });

  it('takes any string as an id', async () => {
    const { here, partyOf } = setUp();
    await partyOf(...ODD_IDS);
    for (const id of ODD_IDS) expect(idsOf(await here.of(id))).toEqual(ODD_IDS);
  });
});
