import { readyCheck } from 'lobby-sdk/stages';
import { expect, it, vi } from 'vitest';
import {
  cluster,
  codeOf,
  fill,
  onEachStore,
  statesOf,
  viewOf,
} from '../../../../../../test/stage-fixtures.js';

const accept = { type: 'accept' };
const stages = [readyCheck({ timeoutMs: 10_000 })];

onEachStore('a ready check', (start) => {
  it('keeps the room full until all accept, and only then calls onMatch', async () => {
    const { open, clock } = start();
    const onMatch = vi.fn();
    const lobby = open({ capacity: 2, stages, onMatch });
    await fill(lobby, 'a', 'b');
    await lobby.act('a', accept);
    expect(await lobby.locate('b')).toMatchObject({
      state: 'stage',
      room: { state: 'full' },
      stage: {
        name: 'readyCheck',
        deadline: clock.now() + 10_000,
        view: { accepted: 1, total: 2, hasAccepted: false },
      },
    });
    expect(onMatch).not.toHaveBeenCalled();
    await lobby.act('b', accept);
    await clock.advance(0);
    expect(onMatch.mock.calls.map(([match]) => match.stages)).toEqual([{ readyCheck: true }]);
  });

  it('keeps all of ten accepts made at once over two processes', async () => {
    const { open } = start();
    const lobbies = [0, 1].map(() => open({ capacity: 10, stages }));
    const ids = [...'abcdefghij'];
    await fill(lobbies[0], ...ids);
    await lobbies[1].status();
    const changes = [];
    lobbies[1].on('stage:changed', (change) => changes.push(change));
    await Promise.all(ids.map((id, i) => lobbies[i % 2].act(id, accept)));
    const { match } = await lobbies[1].locate('a');
    expect(changes).toEqual(
      Array(9).fill({ matchId: match.id, stage: 'readyCheck', playerIds: ids }),
    );
    expect(await statesOf(lobbies[1], ...ids)).toEqual(ids.map(() => 'in-match'));
  });

  it.each(['decline', 'leave', 'silence', 'disconnect'])(
    'blames only the dodger after a %s, and the others keep their age',
    async (how) => {
      const { open, clock, blamed } = start();
      const lobby = open({ capacity: 4, stages });
      const { enqueuedAt } = await lobby.enqueue({ id: 'a' });
      await clock.advance(3000);
      await fill(lobby, ['dodger', 'friend'], 'b');
      for (const id of ['a', 'b', 'friend']) await lobby.act(id, accept);
      if (how === 'decline') await lobby.act('dodger', { type: 'decline' });
      if (how === 'leave') await lobby.leave('dodger');
      if (how === 'disconnect') await lobby.disconnect('dodger', { graceMs: 100 });
      await clock.advance(how === 'silence' ? 10_000 : 100);
      expect(await lobby.locate('a')).toMatchObject({ state: 'seated', ticket: { enqueuedAt } });
      expect(await statesOf(lobby, 'dodger', 'friend', 'b')).toEqual([
        'removed',
        'removed',
        'seated',
      ]);
      expect(await blamed('dodge')).toEqual(['dodger']);
    },
  );

  it.each([0, 1, 2, 3, 6])(
    'gives one outcome when an accept races the deadline by %i turns',
    async (turns) => {
      const { open, clock, blamed } = start();
      const [one, two] = [0, 1].map(() => open({ capacity: 2, stages }));
      const { id } = await fill(one, 'a', 'b');
      await two.act('a', accept);
      await clock.advance(9999);
      const passing = clock.advance(1);
      for (let i = 0; i < turns; i++) await new Promise(setImmediate);
      const code = await codeOf(two.act('b', accept));
      await passing;
      expect([
        ['ok', 'running', []],
        ['NOT_IN_STAGE', 'cancelled', ['b']],
      ]).toContainEqual([code, (await one.getMatch(id)).state, await blamed('dodge')]);
    },
  );

  it('refuses a second accept, a stranger and a wrong action, and changes nothing', async () => {
    const lobby = start().open({ capacity: 2, stages });
    await fill(lobby, 'a', 'b', 'waiting');
    await lobby.act('a', accept);
    expect(await codeOf(lobby.act('a', accept))).toBe('ALREADY_ACTED');
    expect(await codeOf(lobby.act('waiting', accept))).toBe('NOT_IN_STAGE');
    expect(await codeOf(lobby.act('stranger', accept))).toBe('NOT_IN_STAGE');
    expect(await codeOf(lobby.act('b', { type: 'vote' }))).toBe('INVALID_ACTION');
    expect(await codeOf(lobby.act('b', { type: 'accept', playerId: 'a' }))).toBe('INVALID_ACTION');
    expect(await codeOf(lobby.act('b', null))).toBe('INVALID_ARGUMENT');
    expect(await viewOf(lobby, 'a')).toEqual({ accepted: 1, total: 2, hasAccepted: true });
  });
});

it('does not hold an outage of the store against those who could not accept', async () => {
  const { open, clock, connect, blamed } = cluster();
  const real = connect();
  let isDown = false;
  const guarded =
    (method) =>
    (...args) =>
      isDown ? Promise.reject(new Error('down')) : real[method](...args);
  const store = {
    ...Object.fromEntries(
      ['read', 'commit', 'select', 'write', 'list'].map((method) => [method, guarded(method)]),
    ),
    watch: (...args) => real.watch(...args),
    close() {},
  };
  const lobby = open({ capacity: 2, stages, store, storeTiming: { timeoutMs: 200 } });
  await fill(lobby, 'a', 'b');
  await lobby.act('a', accept);
  isDown = true;
  expect(await codeOf(lobby.act('b', accept))).not.toBe('ok');
  await clock.advance(30_000);
  isDown = false;
  await clock.advance(3000);
  await lobby.act('b', accept);
  expect([await statesOf(lobby, 'b'), await blamed('dodge')]).toEqual([['in-match'], []]);
});
