// A ladder of imported players in 5 v 5. Players are drawn from all over it, so at the larger size
// most profiles have to be loaded. Ten regulars have full histories.
import { createLobby, type Match } from 'lobby-sdk';
import { ladder } from 'lobby-sdk/ratings';
import type { Scene } from './scene.js';

const CAPACITY = 10;

export const scene: Scene = {
  unit: 'profiles',
  usual: 5000,
  async open(store, size) {
    const ranked = ladder();
    const lobby = createLobby({
      name: 'calls',
      store,
      capacity: CAPACITY,
      teams: 2,
      plugins: [ranked],
    });
    const ratingOf = (index: number) => ({
      playerId: `player-${index}`,
      rating: 1000 + (index % 997),
    });
    await ranked.importRatings(Array.from({ length: size }, (_, index) => ratingOf(index)));

    let drawn = 0;
    const nextIndex = (): number => (drawn++ * 7919) % size;
    const anyone = (): string => `player-${nextIndex()}`;
    const regulars = Array.from({ length: CAPACITY }, (_, seat) => `regular-${seat}`);
    const regular = (round: number): string => regulars[round % CAPACITY]!;
    let match: Match;
    async function start(ids: string[]): Promise<void> {
      await Promise.all(ids.map((id) => lobby.join({ id })));
      match = (await lobby.locate(ids[0]!))!.match!;
    }
    let onRated = (): void => {};
    lobby.on('ladder:rated', () => onRated());
    async function finishAndRate(round: number): Promise<void> {
      const rated = new Promise<void>((resolve) => (onRated = resolve));
      await lobby.finish(match.id, { ranks: round % 2 ? [1, 2] : [2, 1] });
      await rated;
    }
    for (let round = 0; round < 12; round++) await start(regulars).then(() => finishAndRate(round));

    let id = '';
    return {
      get: () => ranked.get(anyone()),
      'get, never played': (round) => ranked.get(`stranger-${round}`),
      preview: () => ranked.preview(anyone()),
      'preview, of a match': (round) => ranked.preview(regular(round), { match }),
      changeOf: (round) => ranked.changeOf(regular(round), match.id),
      history: (round) => ranked.history(regular(round)),
      exportPlayer: (round) => ranked.exportPlayer(regular(round)),
      'importRatings, one': () => ranked.importRatings([ratingOf(nextIndex())]),
      'link, three keys': (round) =>
        ranked.link(anyone(), [`device-${round}`, `card-${round}`, `address-${round % 50}`]),
      'enqueue and leave': () => lobby.enqueue({ id: (id = anyone()) }).then(() => lobby.leave(id)),
      'finish, until all ten are rated': {
        before: () => start(Array.from({ length: CAPACITY }, anyone)),
        run: finishAndRate,
      },
      erasePlayer: () => ranked.erasePlayer(anyone()),
    };
  },
};
