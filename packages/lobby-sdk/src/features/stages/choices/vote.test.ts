import { vote } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { cluster, codeOf, fill, viewOf } from '../../../../../../test/stage-fixtures.js';

const options = ['dust', '__proto__', ''];

it('chooses the option with most votes as soon as everyone has voted', async () => {
  const lobby = cluster().open({ capacity: 3, stages: [vote({ name: 'map', options })] });
  const { id } = await fill(lobby, 'a', 'b', 'c');
  await lobby.act('a', { type: 'vote', option: '' });
  expect(await codeOf(lobby.act('a', { type: 'vote', option: 'dust' }))).toBe('ALREADY_ACTED');
  expect(await codeOf(lobby.act('b', { type: 'vote', option: 'moon' }))).toBe('UNKNOWN_OPTION');
  expect(await viewOf(lobby, 'a')).toMatchObject({ options, mine: '', votes: { '': 1, dust: 0 } });
  expect(await viewOf(lobby, 'b')).toMatchObject({ mine: null });
  for (const player of 'bc') await lobby.act(player, { type: 'vote', option: '__proto__' });
  const { choice, votes } = (await lobby.getMatch(id)).stages.map;
  expect([choice, Object.entries(votes)]).toEqual([
    '__proto__',
    [
      ['dust', 0],
      ['__proto__', 2],
      ['', 1],
    ],
  ]);
});

it('breaks a tie at the deadline by the seed, among the leaders only', async () => {
  async function winner(random) {
    const { open, clock } = cluster();
    const lobby = open({ capacity: 3, random: () => random, stages: [vote({ options })] });
    const { id } = await fill(lobby, 'a', 'b', 'silent');
    await lobby.act('a', { type: 'vote', option: 'dust' });
    await lobby.act('b', { type: 'vote', option: '' });
    await clock.advance(20_000);
    return (await lobby.getMatch(id)).stages.vote.choice;
  }
  const run = () => Promise.all(Array.from({ length: 12 }, (_, i) => winner(i / 12)));
  const winners = await run();
  expect(new Set(winners)).toEqual(new Set(['dust', '']));
  expect(await run()).toEqual(winners);
});

it('names the option that is wrong', () => {
  expect(() => vote({ options: [] })).toThrow(/vote options.options/);
  expect(() => vote({ options: ['a', 'a'] })).toThrow(/twice/);
  expect(() => vote({ options, timeout: 5 })).toThrow(/timeout/);
});
