import { memoryStore, skillWindow } from 'lobby-sdk';
import { expect, it, vi } from 'vitest';
import { heard, idsOf, matchOf, memoryWorld } from '../../../../../test/world.js';

it('commits the matches of all due modes together', async () => {
  const names = Array.from({ length: 100 }, (_, at) => `mode${at}`);
  const store = memoryStore();
  const commit = vi.spyOn(store, 'commit');
  const modes = Object.fromEntries(names.map((name) => [name, {}]));
  const lobby = memoryWorld().open({ store, capacity: 2, strategy: skillWindow(), modes });
  const started = heard(lobby, 'match:started');
  await Promise.all(
    names.flatMap((mode) => ['a', 'b'].map((id) => lobby.enqueue({ id: id + mode }, { mode }))),
  );
  commit.mockClear();
  await lobby.tick();
  const withMatches = commit.mock.calls.filter(([, { events }]) => events.length > 0);
  expect([started.length, withMatches.length]).toEqual([100, 1]);
});

it('offers a ticket to its other modes when the match that it was planned for falls through', async () => {
  const inner = skillWindow();
  const overtaken = {
    name: 'overtaken',
    *search(view) {
      const end = yield* inner.search(view);
      void lobby.leave('first');
      return end;
    },
  };
  const modes = { a: { strategy: overtaken }, b: { strategy: skillWindow() } };
  const lobby = memoryWorld().open({ capacity: 2, modes });
  await lobby.enqueue({ id: 'both' }, { mode: ['a', 'b'] });
  await lobby.enqueue({ id: 'first' }, { mode: 'a' });
  await lobby.enqueue({ id: 'second' }, { mode: 'b' });
  await lobby.tick();
  await lobby.tick();
  expect(idsOf(await matchOf(lobby, 'both')).sort()).toEqual(['both', 'second']);
});
