// A rule of your own beside a built-in one: players meet in a language that they share, and after
// half a minute they also accept English. Run it with `npx tsx examples/custom-rule.ts`.
import { allOf, createLobby, skillWindow, type Rule } from 'lobby-sdk';
import { checkStrategy, manualClock } from 'lobby-sdk/testing';

interface Profile {
  language: string;
}

const PATIENCE_MS = 30_000;

const sharedLanguage: Rule<Profile> = {
  name: 'sharedLanguage',
  pools({ players }, waitedMs) {
    const own = players[0]?.data?.language ?? 'en';
    return waitedMs < PATIENCE_MS ? [own] : [own, 'en'];
  },
  relaxesAfterMs: (_, waitedMs) => (waitedMs < PATIENCE_MS ? PATIENCE_MS : Infinity),
};
const strategy = allOf<Profile>(skillWindow(), sharedLanguage);

// In a project this is one test.
checkStrategy(strategy, {
  player: (player, random) => ({ ...player, data: { language: random() < 0.5 ? 'fr' : 'pt' } }),
});
console.log('The strategy keeps the contract.');

const clock = manualClock();
const lobby = createLobby<Profile>({ capacity: 2, strategy, clock });
lobby.on('match:started', ({ players, quality }) => {
  const names = players.map(({ id }) => id).join(' and ');
  console.log(`${names} play after ${Math.round((quality?.longestWaitMs ?? 0) / 1000)} s.`);
});

await lobby.enqueue({ id: 'amelie', data: { language: 'fr' } });
await lobby.enqueue({ id: 'bruno', data: { language: 'pt' } });
await lobby.enqueue({ id: 'celine', data: { language: 'fr' } });
await lobby.enqueue({ id: 'dora', data: { language: 'de' } });
await clock.advance(5000);
console.log((await lobby.explain('bruno'))?.message);
await clock.advance(PATIENCE_MS);
await lobby.close();
