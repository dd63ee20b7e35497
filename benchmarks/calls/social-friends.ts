// Friends, conduct and player data. Every player is online, and the timed one is friends with a
// fortieth of them.
import { createChat, createClans, createConduct, createFinder } from '@lobby-sdk/social';
import { createFriends, createParties, erasePlayer, exportPlayer } from '@lobby-sdk/social';
import { createLobby } from 'lobby-sdk';
import { firstNews, times } from './social/load.js';
import type { Scene } from './scene.js';

export const scene: Scene = {
  unit: 'players',
  usual: 2000,
  async open(store, size) {
    const friends = createFriends({ store });
    const conduct = createConduct({ store, friends });
    const parties = createParties({ store });
    const chat = createChat({ store });
    const [clans, finder] = [createClans({ store }), createFinder({ store, parties })];
    const parts = { friends, conduct, parties, chat, clans, finder };
    const lobby = createLobby({ name: 'calls', store, capacity: 2, plugins: [friends, conduct] });
    const befriend = (other: string): Promise<void> =>
      friends.request('ada', other).then(() => friends.accept(other, 'ada'));
    await times(size, (n) => friends.connect(`player-${n}`));
    await times(size / 40, (n) => befriend(`player-${40 * n}`));

    let serial = 0;
    let id = '';
    let matchId = '';
    let penaltyId = '';
    const next = (): string => (id = `guest-${serial++}`);
    const part = (): Promise<unknown> =>
      friends.unblock('ada', id).then(() => friends.remove('ada', id));
    const asked = (): Promise<unknown> => part().then(() => friends.request(next(), 'ada'));
    const accepted = (): Promise<void> => part().then(() => befriend(next()));
    async function play(): Promise<void> {
      await Promise.all([lobby.join({ id: next() }), lobby.join({ id: `rival of ${id}` })]);
      matchId = (await lobby.locate(id))!.match!.id;
      await lobby.finish(matchId);
      while ((await friends.recent(id)).length === 0) await new Promise(setImmediate);
    }
    const ruling = { by: 'moderator', reason: 'review' };
    async function ban(): Promise<void> {
      const penalty = { kind: 'temporary-ban', durationMs: 3_600_000, ...ruling } as const;
      penaltyId = (await conduct.penalize(next(), penalty)).id;
    }
    async function settleIn(): Promise<void> {
      await accepted();
      await finder.post(id, { mode: 'raid' });
      await clans.create(id, { name: 'Night Owls' });
      await chat.sendDirect(id, 'ada', 'Hello');
    }
    const avoid = (): Promise<void> => friends.avoid(id, `rival of ${id}`);
    return {
      'friends.list': () => friends.list('ada'),
      'friends.areFriends': () => friends.areFriends('ada', 'player-0'),
      'friends.hasBlocked': () => friends.hasBlocked('ada', 'player-0'),
      'friends.presence': () => friends.presence('ada'),
      'friends.watch': () => firstNews((hear) => friends.watch('ada', hear)),
      'friends.watchPresence': () => firstNews((hear) => friends.watchPresence('ada', hear)),
      'friends.request': { before: part, run: () => friends.request('ada', next()) },
      'friends.accept': { before: asked, run: () => friends.accept('ada', id) },
      'friends.decline': { before: asked, run: () => friends.decline('ada', id) },
      'friends.remove': { before: accepted, run: () => friends.remove('ada', id) },
      'friends.block': { before: accepted, run: () => friends.block('ada', id) },
      'friends.unblock': {
        before: () => friends.block('ada', id),
        run: () => friends.unblock('ada', id),
      },
      'friends.connect': () => friends.connect(next()),
      'friends.setStatus': (round) => friends.setStatus(`player-${round}`, 'away'),
      'friends.disconnect': {
        before: () => friends.connect(next()),
        run: () => friends.disconnect(id),
      },
      'friends.prefer': { before: play, run: () => friends.prefer(id, `rival of ${id}`) },
      'friends.avoid': { before: play, run: avoid },
      'friends.recent': () => friends.recent(id),
      'friends.preferences': () => friends.preferences(id),
      'friends.clearPreference': {
        before: avoid,
        run: () => friends.clearPreference(id, `rival of ${id}`),
      },

      'conduct.report': {
        before: play,
        run: () =>
          conduct.report({
            matchId,
            reporterId: id,
            targetId: `rival of ${id}`,
            category: 'griefing',
          }),
      },
      'conduct.commend': {
        before: play,
        run: () => conduct.commend(matchId, id, `rival of ${id}`),
      },
      'conduct.signal': {
        before: play,
        run: () => conduct.signal(matchId, id, { idleMs: 240_000 }),
      },
      'conduct.checkPing': () => conduct.checkPing(matchId, id, 40),
      'conduct.checkChat': () => conduct.checkChat(id),
      'conduct.standing': () => conduct.standing(id),
      'conduct.audit': () => conduct.audit(id),
      'conduct.commendations': () => conduct.commendations(id),
      'conduct.watch': () => conduct.watch(id, () => {})(),
      'conduct.flagCheat': () =>
        conduct.flagCheat(next(), { id: 'finding', source: 'scanner', verdict: 'suspected' }),
      'conduct.penalize': ban,
      'conduct.lift': { before: ban, run: () => conduct.lift(id, penaltyId, ruling) },
      'lobby.join, with both': () => lobby.join({ id: next() }),

      exportPlayer: () => exportPlayer('ada', parts),
      erasePlayer: { before: settleIn, run: () => erasePlayer(id, parts) },
    };
  },
};
