import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createLobby } from 'lobby-sdk';
import { draft } from 'lobby-sdk/stages';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { forTest, openStore } from '../../../../../../test/redis-fixtures.js';
import { startRedis } from '../../../../../../test/redis-server.js';

it('resumes a draft with its picks and the time that was left, after its process is killed in the middle', async () => {
  const { url } = await forTest(startRedis());
  const rules = { options: ['axe', 'bow', 'cat', 'dog'], timeoutMs: 60_000 };
  const script = new URL('../../../../../../test/drafting-process.ts', import.meta.url);
  const child = fork(script, [JSON.stringify({ url, rules })], { execArgv: ['--import', 'tsx'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [{ first, deadline }] = await once(child, 'message');
  child.kill('SIGKILL');
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);

  const clock = manualClock(deadline - 1000);
  const onMatch = vi.fn();
  const store = openStore({ url });
  const lobby = createLobby({
    name: 'killed',
    capacity: 4,
    teams: 2,
    stages: [draft(rules)],
    store,
    clock,
    onMatch,
  });
  onTestFinished(() => lobby.close());
  const { stage } = await lobby.locate('a');
  expect(stage.view).toMatchObject({ picks: { [first]: 'axe' } });
  // No process ran since the pick, so that time is given back. Two turns are left.
  const leftMs = stage.deadline - clock.now();
  expect(leftMs).toBeGreaterThan(50_000);
  expect(leftMs).toBeLessThanOrEqual(60_000);
  await clock.advance(leftMs + 60_000);
  const [[match]] = onMatch.mock.calls;
  expect(match.startedAt).toBe(stage.deadline + 60_000);
  expect(match.stages.draft.picks[first]).toBe('axe');
  expect(Object.values(match.stages.draft.picks).sort()).toEqual(rules.options);
});
