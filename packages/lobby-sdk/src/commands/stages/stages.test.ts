import { priorityFirst, skillWindow } from 'lobby-sdk';
import { readyCheck, vote } from 'lobby-sdk/stages';
import { expect, it, vi } from 'vitest';
import {
  cluster,
  codeOf,
  fill,
  onEachStore,
  statesOf,
  viewOf,
} from '../../../../../test/stage-fixtures.js';

const stage = (parts) => ({
  name: 'own',
  start: () => ({ state: { count: 0 }, timeoutMs: 1000 }),
  act: (state) => ({ state }),
  onTimeout: () => ({ result: 'late' }),
  ...parts,
});

onEachStore('a game’s own stage', (start) => {
  it('sees earlier results, does I/O through work, and is located all the way', async () => {
    const { open, clock } = start();
    let launch;
    const own = stage({
      start: ({ match }) => ({ state: null, timeoutMs: 5000, work: match.stages.vote.choice }),
      work: vi
        .fn()
        .mockRejectedValueOnce(new Error('busy'))
        .mockImplementation(async (map) => `${map}.bsp`),
      onWork: (_state, { result }) => ({ result }),
    });
    const lobby = open({
      capacity: 2,
      strategy: skillWindow(),
      stages: [vote({ options: ['dust'], timeoutMs: 10 }), own],
      onMatch: ({ stages }) =>
        new Promise((resolve) => (launch = () => resolve({ file: stages.own }))),
    });
    const way = [];
    const look = async () => {
      const { state, stage } = await lobby.locate('a');
      way.push(stage?.name ?? state);
    };
    await fill(lobby, 'a', 'b');
    await look();
    await lobby.tick();
    await look();
    await clock.advance(10);
    await look();
    await clock.advance(1000);
    await look();
    launch();
    await clock.advance(0);
    await look();
    const { match } = await lobby.locate('a');
    await lobby.finish(match.id);
    await look();
    expect(way).toEqual(['queued', 'vote', 'own', 'loading', 'in-match', 'post-match']);
    expect(match.connection).toEqual({ file: 'dust.bsp' });
  });
});

it.each([
  [
    'throws',
    () => {
      throw new Error('bug');
    },
    'stage-failed',
  ],
  ['returns nothing', () => undefined, 'stage-failed'],
  ['is async', async () => ({ result: 1 }), 'stage-failed'],
  ['sets no timeout', () => ({ state: 1 }), 'stage-failed'],
  ['stores a Date', () => ({ state: { at: new Date() }, timeoutMs: 1 }), 'stage-failed'],
  ['asks for work it cannot do', () => ({ state: 1, timeoutMs: 1, work: 1 }), 'stage-failed'],
  ['blames a stranger', () => ({ dodgers: ['stranger'] }), 'dodged'],
])('loses no ticket when a stage %s as it starts', async (_how, start, reason) => {
  for (const strategy of [priorityFirst(), skillWindow()]) {
    const { open, clock } = cluster();
    const lobby = open({ capacity: 2, strategy, stages: [stage({ start })] });
    const reasons = [];
    lobby.on('match:cancelled', (match) => reasons.push(match.reason));
    await fill(lobby, 'a', 'b');
    await lobby.tick();
    await clock.advance(7000);
    expect(reasons).toEqual([reason, reason]);
    expect(await statesOf(lobby, 'a', 'b')).toEqual(['queued', 'queued']);
  }
});

it('removes only those whom a stage blames as it starts', async () => {
  const { open, clock, blamed } = cluster();
  const lobby = open({
    capacity: 2,
    strategy: skillWindow(),
    stages: [stage({ start: () => ({ dodgers: ['b'] }) })],
  });
  await fill(lobby, 'a', 'b');
  await lobby.tick();
  await clock.advance(0);
  expect([await statesOf(lobby, 'a', 'b'), await blamed('dodge')]).toEqual([
    ['queued', 'removed'],
    ['b'],
  ]);
});

it('keeps stored state from a stage, an action and a view that are changed', async () => {
  const own = stage({
    act(state, _playerId, action, { teams }) {
      if (action.type === 'mutate') state.count++;
      if (action.type === 'shuffle') teams[0].pop();
      return { state: { ...state, kept: action.kept } };
    },
    view: (state) => state,
  });
  const lobby = cluster().open({ capacity: 2, teams: 2, stages: [own] });
  await fill(lobby, 'a', 'b');
  expect(await codeOf(lobby.act('a', { type: 'mutate' }))).toBe('INVALID_ACTION');
  expect(await codeOf(lobby.act('a', { type: 'shuffle' }))).toBe('INVALID_ACTION');
  const kept = [1];
  await lobby.act('a', { type: 'keep', kept });
  kept.push(2);
  (await viewOf(lobby, 'a')).kept.push(3);
  expect(await viewOf(lobby, 'a')).toEqual({ count: 0, kept: [1] });
});

it('still locates a player whose stage’s view throws', async () => {
  const { open, errors } = cluster();
  const lobby = open({ capacity: 2, stages: [stage({ view: (state) => state.missing.field })] });
  await fill(lobby, 'a', 'b');
  expect((await lobby.locate('a')).stage).toMatchObject({ name: 'own', view: undefined });
  expect(errors).toContain('STAGE_FAILED');
});

it('lets an action reach only the match of the player who takes it', async () => {
  const lobby = cluster().open({ capacity: 2, stages: [readyCheck()] });
  const theirs = await fill(lobby, 'a', 'b');
  await fill(lobby, 'c', 'd');
  expect(await codeOf(lobby.act('c', { type: 'decline', matchId: theirs.id }))).toBe(
    'INVALID_ACTION',
  );
  await lobby.act('c', { type: 'decline' });
  expect(await statesOf(lobby, 'a', 'b', 'c')).toEqual(['stage', 'stage', 'removed']);
  expect(await codeOf(lobby.finish(theirs.id))).toBe('MATCH_NOT_STARTED');
});

it('frees released players for another match, while the first can still be finished and rated', async () => {
  const { open, clock } = cluster();
  const results = [];
  const plugins = [{ name: 'results', onOutcome: ({ match }) => void results.push(match) }];
  const lobby = open({ capacity: 2, rooms: 1, maxRooms: 1, plugins });
  const slow = await fill(lobby, 'a', 'b');
  await lobby.release(slow.id);
  const next = await fill(lobby, 'a', 'c');
  await expect(lobby.finish(slow.id, { ranks: { a: 1, c: 2 } })).rejects.toThrow(
    /"c" is not in the match/,
  );
  await lobby.finish(slow.id, { ranks: { b: 1, a: 2 } });
  await clock.advance(0);
  expect(results).toMatchObject([{ id: slow.id, rated: true, result: { ranks: [2, 1] } }]);
  expect(await lobby.locate('a')).toMatchObject({ state: 'in-match', match: { id: next.id } });
});
