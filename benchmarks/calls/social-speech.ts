// Chat and voice. Every player is connected, a twentieth are in one clan and a tenth in one hall,
// whose history is full, as is the timed inbox.
// The voice provider does nothing, so voice's times are its own.
import { channels, createChat, createClans, createParties, createVoice } from '@lobby-sdk/social';
import type { VoiceProvider } from '@lobby-sdk/social';
import { times } from './social/load.js';
import type { Scene } from './scene.js';

const TEXT = 'Two of them are heading for the bridge, wait for me';
const hear = (): void => {};
const provider: VoiceProvider = {
  reentryMs: 60_000,
  authorize: async () => 'token',
  participants: async () => [{ playerId: 'player-0', canSpeak: true }],
  update: async () => {},
  remove: async () => {},
};

export const scene: Scene = {
  unit: 'players',
  usual: 1000,
  async open(store, size) {
    const parties = createParties({ store });
    const clans = createClans({ store, maxMembers: 500 });
    const chat = createChat({ store, parties, clans, rateLimit: { messages: 1e9, perMs: 10_000 } });
    const voice = createVoice({ store, parties, provider });
    const party = channels.party((await parties.create('player-0')).id);
    const { id: clanId } = await clans.create('player-0', { name: 'Night Owls' });
    const recruit = (id: string) =>
      clans.invite('player-0', id).then(() => clans.accept(id, clanId));
    await times(size / 20 - 1, (n) => recruit(`player-${n + 1}`), 20);
    const member = (n: number): string => `player-${n % (size / 10)}`;
    await times(size, (n) => chat.connect(`player-${n}`, hear));
    await times(size / 10, (n) => chat.join('hall', member(n), hear));
    await times(100, (n) => chat.send('hall', member(n), TEXT), 1);

    let serial = 0;
    let id = '';
    const enter = () => chat.join('hall', (id = `guest-${serial++}`), hear);
    const set = (name: 'mute' | 'unmute' | 'block' | 'unblock') => () =>
      chat[name]('player-1', 'troll');
    const silence = (): Promise<void> => voice.mute(party, 'player-0');
    const restore = (): Promise<void> => voice.unmute(party, 'player-0');
    return {
      'chat.send': (round) => chat.send('hall', member(round), TEXT),
      'chat.send, with an id': (round) =>
        chat.send('hall', member(round), TEXT, { id: `${round}` }),
      'chat.send, to a party': () => chat.send(party, 'player-0', TEXT),
      'chat.send, to a clan': () => chat.send(channels.clan(clanId), 'player-0', TEXT),
      'chat.sendDirect': (round) => chat.sendDirect(member(round), 'ada', TEXT),
      'chat.history': () => chat.history('hall', 'player-0'),
      'chat.members': () => chat.members('hall', 'player-0'),
      'chat.join': { before: () => chat.leave('hall', id), run: enter },
      'chat.leave': { before: enter, run: () => chat.leave('hall', id) },
      'chat.connect and close': (round) =>
        chat.connect(`visitor-${round}`, hear).then((connection) => connection.close()),
      'chat.mute': { before: set('unmute'), run: set('mute') },
      'chat.unmute': { before: set('mute'), run: set('unmute') },
      'chat.block': { before: set('unblock'), run: set('block') },
      'chat.unblock': { before: set('block'), run: set('unblock') },
      'chat.mutes': () => chat.mutes('player-1'),

      'voice.channels': () => voice.channels('player-0'),
      'voice.join': () => voice.join(party, 'player-0'),
      'voice.leave': () => voice.leave(party, 'player-0'),
      'voice.mute': { before: restore, run: silence },
      'voice.unmute': { before: silence, run: restore },
      'voice.recheck': () => voice.recheck(party),
      'voice.exportPlayer': () => voice.exportPlayer('player-0'),
      'voice.erasePlayer': { before: silence, run: () => voice.erasePlayer('player-0') },
    };
  },
};
