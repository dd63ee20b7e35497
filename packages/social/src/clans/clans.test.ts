import { createClans, createConduct } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { expect, it } from 'vitest';
import { codeOf, onBothStores, soon } from '../../../../test/group-fixtures.js';

const rolesOf = (clan) => Object.fromEntries(clan.members.map(({ id, role }) => [id, role]));

it('names a wrong role in the options', () => {
  expect(() => createClans({ roles: [{ name: 'leader', permissions: [] }] })).toThrow(/roles/);
  expect(() => createClans({ roles: [{ name: 'x', permissions: ['fly'] }] })).toThrow(
    /permissions/,
  );
});

onBothStores((open) => {
  async function setUp(options = {}) {
    const world = open();
    const { store, clock, namespace: name } = world.process();
    const lobby = world.own(createLobby({ name, store, clock, capacity: 3 }));
    const start = () => world.own(createClans({ ...world.process(), lobby, ...options }));
    const [here, there] = [start(), start()];
    const { id } = await here.create('ada', { name: '<b>Owls</b>', tag: 'OWL' });
    for (const member of ['bob', 'cy', 'di']) {
      await here.invite('ada', member);
      await there.accept({ id: member, rating: 1900 }, id);
    }
    return { ...world, lobby, here, there, id, start };
  }

  it('outlives the processes that made it', async () => {
    const { here, there, start, id, clock } = await setUp();
    await here.edit('ada', { description: 'Night games' });
    await Promise.all([here.close(), there.close()]);
    const clan = await start().of('di');
    expect(clan).toMatchObject({ id, name: '<b>Owls</b>', tag: 'OWL', description: 'Night games' });
    expect(clan.members[1]).toEqual({ id: 'bob', role: 'member', joinedAt: clock.now() });
    expect(await codeOf(here.of('di'))).toBe('CLOSED');
  });

  it('takes its name, tag and description past conduct and the filter', async () => {
    const world = open();
    const conduct = world.own(createConduct(world.process()));
    const filter = async ({ field, text }) => text !== 'slur' && text.replace('darn', field);
    const clans = world.own(createClans({ ...world.process(), conduct, filter }));
    expect(await codeOf(clans.create('ada', { name: 'Owls', tag: 'slur' }))).toBe(
      'MESSAGE_FILTERED',
    );
    await clans.create('ada', { name: 'darn', tag: 'darn' });
    await clans.edit('ada', { description: 'darn' });
    const mute = {
      kind: 'chat-restriction',
      durationMs: 1000,
      by: 'mod',
      reason: 'abuse',
    } as const;
    await Promise.all(['ada', 'bob'].map((id) => conduct.penalize(id, mute)));
    expect(await codeOf(clans.edit('ada', { description: 'hi' }))).toBe('CHAT_RESTRICTED');
    expect(await codeOf(clans.create('bob', { name: 'Larks' }))).toBe('CHAT_RESTRICTED');
    const profile = { name: 'clan.name', tag: 'clan.tag', description: 'clan.description' };
    expect(await clans.of('ada')).toMatchObject(profile);
    await clans.edit('ada', { description: '' });
    expect((await clans.of('ada')).description).toBe('');
  });

  it('allows each role only its permissions, and only on lower roles', async () => {
    const { here, there, id } = await setUp();
    await here.setRole('ada', 'bob', 'officer');
    await here.setRole('ada', 'cy', 'officer');
    const before = await here.get(id);
    const refused = [
      there.invite('di', 'eve'),
      there.kick('di', 'bob'),
      there.kick('bob', 'cy'),
      there.kick('bob', 'ada'),
      there.setRole('bob', 'di', 'member'),
      there.edit('bob', { name: 'Mine' }),
      there.startLobby('di'),
    ];
    expect(new Set(await Promise.all(refused.map(codeOf)))).toEqual(new Set(['NOT_PERMITTED']));
    expect(await codeOf(there.disband('bob'))).toBe('NOT_LEADER');
    expect(await codeOf(here.setRole('ada', 'di', 'leader'))).toBe('UNKNOWN_ROLE');
    expect(await codeOf(here.edit('ada', { tag: 'x'.repeat(17) }))).toBe('INVALID_ARGUMENT');
    expect(await here.get(id)).toEqual(before);
    await there.kick('bob', 'di');
    expect(await there.invite('bob', 'eve')).toMatchObject({ from: 'bob', name: '<b>Owls</b>' });
  });

  it('lets nobody grant their own role or a higher one', async () => {
    const roles = ['high', 'middle', 'low'].map((name) => ({ name, permissions: ['set-role'] }));
    const { here, id } = await setUp({ roles });
    await here.setRole('ada', 'bob', 'high');
    expect(await codeOf(here.setRole('bob', 'cy', 'high'))).toBe('NOT_PERMITTED');
    await here.setRole('bob', 'cy', 'middle');
    expect(await codeOf(here.setRole('cy', 'bob', 'low'))).toBe('NOT_PERMITTED');
    expect(rolesOf(await here.get(id))).toEqual({
      ada: 'leader',
      bob: 'high',
      cy: 'middle',
      di: 'low',
    });
  });

  it('passes the lead to the highest role, and tells watchers', async () => {
    const { here, there, id } = await setUp();
    let seen;
    there.watch(id, (clan) => (seen = rolesOf(clan)));
    await here.setRole('ada', 'di', 'officer');
    await here.leave('ada');
    await soon(() => expect(seen).toEqual({ bob: 'member', cy: 'member', di: 'leader' }));
    await here.promote('di', 'cy');
    await soon(() => expect(seen).toEqual({ bob: 'member', cy: 'leader', di: 'officer' }));
  });

  it('lets long invites lapse, and keeps members within the limit', async () => {
    const { here, id, clock } = await setUp({ maxMembers: 5, inviteTtlMs: 3_600_001 });
    for (const invitee of ['eve', 'fay']) await here.invite('ada', invitee);
    await clock.advance(3_600_000);
    await here.accept('eve', id);
    expect(await codeOf(here.accept('fay', id))).toBe('CLAN_FULL');
    await clock.advance(1);
    expect(await here.invites('fay')).toEqual([]);
    expect(await codeOf(here.accept('fay', id))).toBe('NOT_INVITED');
  });

  it('seats members together in a private room, and opens another when it starts', async () => {
    const { here, there, lobby } = await setUp();
    const roomOf = async (id) => (await lobby.locate(id)).room.id;
    await Promise.all([here.joinLobby('ada'), there.joinLobby('bob', { mode: 'default' })]);
    expect(await roomOf('bob')).toBe(await roomOf('ada'));
    expect(await codeOf(here.joinLobby('eve'))).toBe('NOT_IN_CLAN');
    expect((await lobby.join({ id: 'eve' })).roomId).not.toBe(await roomOf('ada'));
    const match = await lobby.getMatch(await there.startLobby('ada'));
    expect(match.players.map(({ id }) => id).sort()).toEqual(['ada', 'bob']);
    await Promise.all([here.joinLobby('cy'), here.joinLobby('di')]);
    expect(await roomOf('cy')).toBe(await roomOf('di'));
    expect(await roomOf('cy')).not.toBe(match.roomId);
    expect(JSON.stringify(await here.of('cy'))).not.toContain((await lobby.locate('cy')).room.code);
  });
});
