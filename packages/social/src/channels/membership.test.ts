import { channels, createClans, createFriends, createParties } from '@lobby-sdk/social';
import { readyCheck } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { listen, onEachStore, soon } from '../../../../test/speech-fixtures.js';
import { codeOf, fill } from '../../../../test/stage-fixtures.js';

async function formParty(parties, leader, ...others) {
  const { id } = await parties.create(leader);
  for (const other of others) {
    await parties.invite(leader, other);
    await parties.accept(other, id);
  }
  return channels.party(id);
}

const attempts = (chat, channel, id) =>
  Promise.all(
    [
      chat.join(channel, id, () => {}),
      chat.send(channel, id, 'hi'),
      chat.history(channel, id),
      chat.members(channel, id),
    ].map(codeOf),
  );
const REFUSED = Array(4).fill('NOT_A_MEMBER');

const teamOf = (match, playerId) =>
  channels.team(
    match.id,
    match.teams.findIndex((team) => team.some(({ id }) => id === playerId)),
  );

onEachStore('channels with members', (start) => {
  it('admits a party and nobody else, and puts out whoever is kicked', async () => {
    const world = start();
    const parties = world.part(createParties);
    const [a, b] = [world.chat({ parties }), world.chat({ parties: world.part(createParties) })];
    const channel = await formParty(parties, 'ada', 'bob');
    const bob = await listen(b, channel, 'bob');
    await b.send(channel, 'bob', 'plan');
    expect(bob.texts()).toEqual(['plan']);
    expect(await attempts(a, channel, 'eve')).toEqual(REFUSED);
    expect(await attempts(world.chat(), channel, 'ada')).toEqual(REFUSED);
    expect(await a.history(channel, 'ada')).toMatchObject([{ text: 'plan' }]);
    await parties.kick('ada', 'bob');
    await soon(() => expect(bob.ends).toEqual(['removed']));
    expect(await attempts(b, channel, 'bob')).toEqual(REFUSED);
  });

  it('lets a connected player speak in a party at once, in order, before the news of it', async () => {
    const world = start();
    const parties = world.part(createParties);
    const chat = world.chat({ parties: { ...parties, watchPlayer: () => () => {} } });
    const heard = [];
    await chat.connect('bob', ({ text }) => heard.push(text));
    await chat.connect('eve', () => {});
    const channel = await formParty(parties, 'ada', 'bob');
    await Promise.all(['one', 'two'].map((text) => chat.send(channel, 'bob', text)));
    expect(heard).toEqual(['one', 'two']);
    expect(await codeOf(chat.send(channel, 'eve', 'hi'))).toBe('NOT_A_MEMBER');
  });

  it('withholds what is said after a kick, even if the news of it is lost or reading fails', async () => {
    const world = start();
    const parties = world.part(createParties);
    let failures = 0;
    const get = (id) => (failures-- > 0 ? Promise.reject(new Error('down')) : parties.get(id));
    const deaf = world.chat({ parties: { get, of: parties.of, watchPlayer: () => () => {} } });
    const chat = world.chat({ parties });
    const channel = await formParty(parties, 'ada', 'bob', 'cy');
    const [bob, cy] = [await listen(deaf, channel, 'bob'), await listen(deaf, channel, 'cy')];
    await listen(chat, channel, 'ada');
    await parties.kick('ada', 'bob');
    failures = 1;
    await chat.send(channel, 'ada', 'good riddance');
    await soon(() => expect(world.errors).toEqual(['CHAT_DELAYED']));
    await world.clock.advance(1000);
    await soon(() => expect(cy.texts()).toEqual(['good riddance']));
    expect([bob.heard, bob.ends]).toEqual([[], ['removed']]);
  });

  it('keeps a clan’s history while nobody is in its channel', async () => {
    const world = start();
    const clans = world.part(createClans);
    const chat = world.chat({ clans });
    const channel = channels.clan((await clans.create('ada', { name: 'Owls' })).id);
    await listen(chat, channel, 'ada');
    await chat.send(channel, 'ada', 'rules');
    await chat.leave(channel, 'ada');
    await world.clock.advance(40 * 86_400_000);
    expect(await chat.history(channel, 'ada')).toMatchObject([{ text: 'rules' }]);
    expect(await attempts(chat, channel, 'eve')).toEqual(REFUSED);
  });

  it('keeps teams apart, puts out a leaver, and lets the rest talk after the match', async () => {
    const world = start();
    const lobby = world.lobby({ capacity: 4, teams: 2 });
    const chat = world.chat({ lobby });
    const match = await fill(lobby, ['ada', 'bob'], ['cy', 'di']);
    const all = channels.match(match.id);
    const [bob, cy] = [await listen(chat, all, 'bob'), await listen(chat, all, 'cy')];
    expect(await attempts(chat, teamOf(match, 'ada'), 'cy')).toEqual(REFUSED);
    for (const channel of [all, channels.team(match.id, 2), `@team:${match.id}`, '@match:']) {
      expect(await attempts(chat, channel, 'eve')).toEqual(REFUSED);
    }
    await lobby.abandon('bob');
    await soon(() => expect(bob.ends).toEqual(['removed']));
    await lobby.finish(match.id);
    await chat.send(all, 'cy', 'gg');
    expect(cy.texts()).toEqual(['gg']);
  });

  it('has only the channels that the mode has', async () => {
    const world = start();
    const lobby = world.lobby({
      modes: { solo: { capacity: 2 }, ranked: { capacity: 4, teams: 2 } },
    });
    const chat = world.chat({ lobby: [lobby], modes: { ranked: { match: false } } });
    for (const id of 'ab') await lobby.enqueue({ id }, { mode: 'solo' });
    for (const id of 'cdef') await lobby.enqueue({ id }, { mode: 'ranked' });
    const kindsOf = async (id) =>
      (await chat.connect(id, () => {})).channels.map((name) => name.split(':')[0]).sort();
    expect(await kindsOf('a')).toEqual(['@inbox', '@match']);
    expect(await kindsOf('c')).toEqual(['@inbox', '@team']);
  });

  it('follows a player through party, stage and match, and resumes on another process', async () => {
    const world = start();
    const lobby = world.lobby({ capacity: 4, teams: 2, stages: [readyCheck()] });
    const parties = world.part(createParties);
    const [a, b] = [world.chat({ lobby, parties }), world.chat({ lobby, parties })];
    const [heard, ends] = [[], []];
    const onEnd = (...end) => ends.push(end);
    const bob = await a.connect('bob', (message) => heard.push(message), { onEnd });
    const hears = (...names) =>
      soon(() => expect(bob.channels.sort()).toEqual([channels.inbox('bob'), ...names].sort()));

    const party = await formParty(parties, 'ada', 'bob');
    await listen(b, party, 'ada');
    await b.send(party, 'ada', 'welcome');
    const match = await fill(lobby, ['ada', 'bob'], ['cy', 'di']);
    // A team's channel would give away what the ready check hides.
    await expect(b.members(teamOf(match, 'bob'), 'bob')).rejects.toMatchObject({
      code: 'NOT_A_MEMBER',
    });
    await hears(party);
    for (const { id } of match.players) await lobby.act(id, { type: 'accept' });
    await hears(party, teamOf(match, 'bob'), channels.match(match.id));
    await lobby.finish(match.id);
    await lobby.enqueue({ id: 'bob' });
    await hears(party);
    expect(ends.map(([, reason]) => reason)).toEqual(['removed', 'removed']);

    await bob.close();
    await b.send(party, 'ada', 'are you there?');
    const resume = { [party]: { after: heard.at(-1).seq } };
    await b.connect('bob', (message) => heard.push(message), { resume });
    await soon(() => expect(heard.map(({ text }) => text)).toEqual(['welcome', 'are you there?']));
    expect(world.errors).toEqual([]);
  });

  it('applies the friend list to direct messages and channels', async () => {
    const world = start();
    const friends = world.part(createFriends);
    const chat = world.chat({ friends, directMessages: 'friends' });
    expect(await codeOf(chat.sendDirect('ada', 'bob', 'hi'))).toBe('DIRECT_REFUSED');
    await friends.request('ada', 'bob');
    await friends.accept('bob', 'ada');
    expect(await codeOf(chat.sendDirect('ada', 'bob', 'hi'))).toBe('ok');

    await friends.block('bob', 'ada');
    const open = world.chat({ friends });
    expect(await codeOf(open.sendDirect('ada', 'bob', 'hi'))).toBe('DIRECT_REFUSED');
    const [bob] = [await listen(open, 'hall', 'bob'), await listen(open, 'hall', 'ada')];
    await open.send('hall', 'ada', 'hidden');
    expect([bob.heard, await open.history('hall', 'bob')]).toEqual([[], []]);
    await friends.unblock('bob', 'ada');
    await soon(async () => {
      await open.send('hall', 'ada', 'heard');
      expect(bob.texts()).toContain('heard');
    });
  });
});
