import { veto } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { cluster, codeOf, fill, idsOf, viewOf } from '../../../../../../test/stage-fixtures.js';

const options = ['dust', 'nuke', 'train', 'cache'];
const ban = (option) => ({ type: 'ban', option });

it('lets teams ban in turn, each turn with its own time, and bans for a silent team', async () => {
  const { open, clock } = cluster();
  const lobby = open({ capacity: 4, teams: 2, stages: [veto({ options, timeoutMs: 1000 })] });
  const match = await fill(lobby, 'a', 'b', 'c', 'd');
  const [first, second] = match.teams.map(idsOf);
  expect(await codeOf(lobby.act(second[0], ban('dust')))).toBe('NOT_YOUR_TURN');
  await clock.advance(900);
  const codes = await Promise.all(first.map((id, i) => codeOf(lobby.act(id, ban(options[i])))));
  expect(codes).toEqual(['ok', 'NOT_YOUR_TURN']);
  await clock.advance(900);
  expect(await codeOf(lobby.act(second[1], ban('dust')))).toBe('OPTION_TAKEN');
  expect(await viewOf(lobby, second[1])).toEqual({
    remaining: options.slice(1),
    bans: ['dust'],
    team: 1,
    isMyTurn: true,
  });
  await lobby.act(second[1], ban('train'));
  await clock.advance(1000);
  const { choice, remaining, bans } = (await lobby.getMatch(match.id)).stages.veto;
  expect(bans.slice(0, 2)).toEqual(['dust', 'train']);
  expect([bans[2], choice].sort()).toEqual(['cache', 'nuke']);
  expect(remaining).toEqual([choice]);
});

it('ends at once when there is nothing to ban', async () => {
  const lobby = cluster().open({ capacity: 2, stages: [veto({ options, keep: 4 })] });
  expect(await fill(lobby, 'a', 'b')).toMatchObject({
    state: 'running',
    stages: { veto: { remaining: options } },
  });
  expect(() => veto({ options, keep: 5 })).toThrow(/keep/);
});
