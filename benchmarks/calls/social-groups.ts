// Parties, clans and the group finder. Half the players lead a party that has a post up. The timed
// party has four members and the timed clan a fortieth of the players.
import { createClans, createFinder, createParties, type GroupPart } from '@lobby-sdk/social';
import { createLobby, skillWindow } from 'lobby-sdk';
import { firstNews, times } from './social/load.js';
import type { Calls } from './social/load.js';
import type { Scene } from './scene.js';

let serial = 0;
let id = '';
const newcomer = (): string => (id = `player-${serial++}`);
const LANGUAGES = ['en', 'de', 'fr', 'pt', 'ko'];

/** The calls that parties and clans share. */
async function groupCalls<Group extends { id: string }>(
  noun: string,
  groups: GroupPart<Group>,
  create: (leaderId: string) => Promise<Group>,
  size: number,
): Promise<Calls> {
  const { id: groupId } = await create('leader');
  const invite = (to = newcomer()): Promise<unknown> => groups.invite('leader', to);
  const enter = (who = newcomer()): Promise<unknown> =>
    invite(who).then(() => groups.accept(who, groupId));
  await times(size - 2, (n) => enter(`member-${n}`), 20);
  const reinvite = (): Promise<unknown> => groups.erasePlayer(id).then(() => invite());
  const reenter = (): Promise<unknown> => groups.erasePlayer(id).then(() => enter());
  const calls: Calls = {
    create: () => create(newcomer()),
    get: () => groups.get(groupId),
    of: () => groups.of('member-0'),
    invite: { before: () => groups.erasePlayer(id), run: () => invite() },
    invites: () => groups.invites(id),
    revoke: { before: reinvite, run: () => groups.revoke('leader', id) },
    decline: { before: reinvite, run: () => groups.decline(id, groupId) },
    accept: { before: reinvite, run: () => groups.accept(id, groupId) },
    kick: { before: reenter, run: () => groups.kick('leader', id) },
    leave: { before: reenter, run: () => groups.leave(id) },
    'promote, twice': () =>
      groups.promote('leader', 'member-0').then(() => groups.promote('member-0', 'leader')),
    disband: { before: () => create(newcomer()), run: () => groups.disband(id) },
    watch: () => firstNews((hear) => groups.watch(groupId, hear)),
    watchPlayer: () => firstNews((hear) => groups.watchPlayer('member-0', hear)),
    watchInvites: () => firstNews((hear) => groups.watchInvites('member-0', hear)),
  };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [`${noun}.${name}`, call]));
}

export const scene: Scene = {
  unit: 'players',
  usual: 2000,
  async open(store, size) {
    const modes = { ranked: { capacity: 10, teams: 2, strategy: skillWindow() }, clan: {} };
    const lobby = createLobby({ name: 'calls', store, capacity: 8, modes });
    const parties = createParties({ store, lobby });
    const clans = createClans({ store, lobby, maxMembers: 500 });
    const finder = createFinder({ store, parties });
    const post = (owner: string, n: number) =>
      finder.post(owner, {
        mode: `mode-${n % 7}`,
        roles: n % 3 === 0 ? ['tank'] : ['healer', 'damage'],
        language: LANGUAGES[(n % 7) % 5],
        minRating: 1000 + ((n * 37) % 500),
      });
    await times(size / 2, (n) => post(`owner-${n}`, n));

    let postId = '';
    const repost = async (): Promise<void> => {
      await parties.leave('poster');
      postId = (await post('poster', 1)).id;
    };
    const apply = (): Promise<void> => finder.apply(newcomer(), postId, { role: 'healer' });
    const applied = (): Promise<void> => repost().then(apply);
    const queue = (): Promise<unknown> => parties.queue('leader', { mode: 'ranked' });
    const ready = (): Promise<unknown> => times(3, (n) => parties.setReady(`member-${n}`, true));
    const sit = (who: string): Promise<unknown> => clans.joinLobby(who, { mode: 'clan' });
    const found = (leaderId: string) => clans.create(leaderId, { name: 'Night Owls' });
    return {
      ...(await groupCalls('parties', parties, (leaderId) => parties.create(leaderId), 5)),
      'parties.update': (round) => parties.update({ id: 'member-0', rating: round }),
      'parties.setReady': (round) => parties.setReady('member-0', round % 2 === 0),
      'parties.setMode': () => parties.setMode('leader', 'ranked'),
      'parties.queue': { before: () => ready().then(() => lobby.leave('leader')), run: queue },
      'parties.get, queueing': () => parties.of('leader'),
      'parties.unqueue': { before: queue, run: () => parties.unqueue('leader') },

      ...(await groupCalls('clans', clans, found, size / 40)),
      'clans.edit': (round) => clans.edit('leader', { description: `Season ${round}` }),
      'clans.setRole': () => clans.setRole('leader', 'member-1', 'officer'),
      'clans.joinLobby': { before: () => lobby.abandon('member-1'), run: () => sit('member-1') },
      'clans.startLobby': {
        before: () =>
          times(2, (n) => lobby.abandon(`member-${n}`).then(() => sit(`member-${n}`)), 1),
        run: () => clans.startLobby('member-1'),
      },

      'finder.post': (round) => post(`owner-${round}`, round),
      'finder.remove': { before: repost, run: () => finder.remove('poster') },
      'finder.apply': { before: repost, run: apply },
      'finder.get': () => finder.get(postId),
      'finder.of': () => finder.of('poster'),
      'finder.watch': () => firstNews((hear) => finder.watch('poster', hear)),
      'finder.search': (round) =>
        finder.search({ mode: `mode-${round % 7}`, role: 'healer', rating: 1200 }),
      'finder.search, none fit': () => finder.search({ mode: 'mode-1', language: 'ko' }),
      'finder.withdraw': { before: applied, run: () => finder.withdraw(id, postId) },
      'finder.decline': { before: applied, run: () => finder.decline('poster', id) },
      'finder.accept': { before: applied, run: () => finder.accept('poster', id) },
    };
  },
};
