import { randomBytes } from 'node:crypto';
import { allOf, createLobby, latencyRegion, skillWindow } from 'lobby-sdk';
import { ladder } from 'lobby-sdk/ratings';
import { draft, readyCheck, rematch, serverPool, summaries, veto } from 'lobby-sdk/stages';

const maps = ['harbour', 'dunes', 'glacier', 'foundry', 'orchard'];
const heroes =
  'archer bard cleric druid golem hunter knight mage monk ninja pirate rogue shaman witch'.split(
    ' ',
  );

// With several matchmaker processes, give them all one secret and a redisStore().
export const pool = serverPool({ secret: randomBytes(32) });
const ratings = ladder();
export const results = summaries({
  ladder: ratings,
  scorePlayer: ({ kills = 0, deaths = 0 }) => kills - deaths,
  scoreHighlight: ({ data }) => (data as { streak: number }).streak,
});
export const afterMatch = rematch();

export const lobby = createLobby({
  name: 'ranked',
  capacity: 10,
  teams: 2,
  strategy: allOf(skillWindow(), latencyRegion()),
  stages: [readyCheck(), veto({ options: maps }), draft({ options: heroes, bans: 1 })],
  plugins: [ratings, pool, results, afterMatch],
});
