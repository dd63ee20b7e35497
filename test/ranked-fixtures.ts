import { elo, ladder } from 'lobby-sdk/ratings';
import { cluster } from './stage-fixtures.js';

/** Each even duel moves a rating by 16. */
export const flatElo = () => elo({ k: 32 });

/** One process of a ranked lobby. */
export function ranked(options, world = cluster(), ladderOptions = { system: flatElo() }) {
  const board = ladder(ladderOptions);
  const lobby = world.open({
    capacity: 2,
    ...options,
    plugins: [board, ...(options.plugins ?? [])],
  });
  async function ratingsOf(...ids: string[]) {
    await world.clock.advance(0);
    return Promise.all(ids.map(async (id) => Math.round((await board.get(id)).rating)));
  }
  return { ...world, lobby, board, ratingsOf };
}
