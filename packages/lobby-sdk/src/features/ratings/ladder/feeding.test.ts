import { createLobby, memoryStore } from 'lobby-sdk';
import { elo, glicko2, ladder } from 'lobby-sdk/ratings';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it, onTestFinished } from 'vitest';

function open(options = {}, size = 1) {
  const [clock, inner] = [manualClock(), memoryStore()];
  const suspicions = [];
  function commit(name, given) {
    for (const { value } of given.changes) if (value?.suspicion) suspicions.push(value.suspicion);
    return inner.commit(name, given);
  }
  const ranked = ladder({ smurfs: false, ...options });
  const store = { ...inner, commit };
  const lobby = createLobby({ capacity: 2 * size, teams: 2, store, clock, plugins: [ranked] });
  onTestFinished(() => lobby.close());
  const flags = [];
  lobby.on('ladder:boosting', (flag) => flag.as === 'opponents' && flags.push(flag.playerIds));
  const teamOf = (name) => Array.from({ length: size }, (_, n) => (n ? `${name}${n}` : name));

  async function play(winner, loser, { loserLeaves = false } = {}) {
    for (const name of [winner, loser]) await lobby.enqueue(teamOf(name).map((id) => ({ id })));
    const { match } = await lobby.locate(winner);
    if (loserLeaves) await lobby.abandon(loser);
    const ranks = match.teams.map((team) => (team.some(({ id }) => id === winner) ? 1 : 2));
    await lobby.finish(match.id, { ranks });
    await clock.advance(1000);
  }
  const establish = (ratings) =>
    ranked.importRatings(
      Object.entries(ratings).map(([playerId, rating]) => ({ playerId, rating, deviation: 60 })),
    );
  return { ranked, flags, suspicions, play, establish };
}

const feederIn = (round: number) => (round % 2 ? 'zed' : 'alt');

it.each([glicko2, elo])(
  'flags 40 wins over two alternating accounts, once each (%#)',
  async (system) => {
    const { ranked, flags, play } = open({ system: system() });
    for (let round = 0; round < 40; round++) await play('max', feederIn(round));
    expect(flags.sort()).toEqual([
      ['alt', 'max'],
      ['max', 'zed'],
    ]);
    expect((await ranked.get('max')).flags).toEqual(['boosting']);
  },
);

it.each([1, 2, 5])('flags teams of %i whose feeders leave', async (size) => {
  const { flags, play } = open({}, size);
  for (let round = 0; round < 40; round++)
    await play('max', feederIn(round), { loserLeaves: true });
  expect(flags.flat()).toContain('max');
});

it('flags a booster who throws in a loss to break the streak', async () => {
  const { flags, play } = open();
  for (let round = 1; round <= 60; round++)
    await (round % 9 ? play('max', 'alt') : play('alt', 'max'));
  expect(flags).toEqual([['alt', 'max']]);
});

it('flags a booster who plays strangers in between', async () => {
  const { flags, play } = open();
  for (let round = 0; round < 40; round++) {
    await play('max', 'alt');
    await (round % 2 ? play('max', `stranger ${round}`) : play(`stranger ${round}`, 'max'));
  }
  expect(flags).toEqual([['alt', 'max']]);
});

it('spares a favourite who beats the same two people as often as the ratings say', async () => {
  const { flags, play, establish } = open();
  await establish({ max: 1880, alt: 1500, zed: 1500 });
  for (let round = 1; round <= 100; round++)
    await (round % 11 ? play('max', feederIn(round)) : play(feederIn(round), 'max'));
  expect(flags).toEqual([]);
});

it('counts leaving as a loss, so that a player who quits when behind has no streak', async () => {
  const { flags, play } = open();
  for (let round = 0; round < 40; round++) {
    await play('max', 'alt');
    await play('alt', 'max', { loserLeaves: true });
  }
  expect(flags).toEqual([]);
});

it.each([
  [4, 2],
  [10, 0],
])('flags sooner with a shorter streak (%i)', async (streak, count) => {
  const { flags, play } = open({ boosting: { streak } });
  for (let round = 0; round < 16; round++) await play('max', feederIn(round));
  expect(flags).toHaveLength(count);
});

it('keeps little evidence, and no ids, after matches of 100', async () => {
  const { suspicions, play } = open({}, 50);
  for (let round = 0; round < 12; round++) await play('max', `opponent ${round >> 1} `);
  const stored = suspicions.map(({ feeding }) => JSON.stringify(feeding ?? {}));
  expect(Math.max(...stored.map(({ length }) => length))).toBeLessThan(1000);
  expect(stored.join()).not.toContain('opponent ');
});
