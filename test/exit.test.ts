import { expect, it } from 'vitest';
import { run } from './programs.js';
import { forTest } from './redis-fixtures.js';
import { startRedis } from './redis-server.js';

const flaky = `{ name: 'flaky', onOutcome() { if (!globalThis.tried) throw (globalThis.tried = 'once'); done(); } }`;

it.each([
  [
    'a launch',
    `{ capacity: 2, onMatch: () => new Promise((r) => setTimeout(r, 300).unref()).then(done) }`,
  ],
  ['a search', `{ capacity: 2, strategy: skillWindow(), onMatch: done }`],
  ['a short start', `{ capacity: 3, minPlayers: 2, startAfterMs: 500, onMatch: done }`],
  [
    'a searched short start',
    `{ capacity: 3, minPlayers: 2, startAfterMs: 1500, strategy: skillWindow(), onMatch: done }`,
  ],
  ['a retry', `{ capacity: 2, onMatch: (match) => lobby.finish(match.id), plugins: [${flaky}] }`],
])('stays open for %s, and then exits without close', async (_what, options) => {
  const program = `
    import { createLobby, skillWindow } from 'lobby-sdk';
    const done = () => console.log('done');
    const lobby = createLobby(${options});
    for (const id of ['a', 'b']) await lobby.enqueue({ id });`;
  const args = ['--import', 'tsx', '--input-type=module', '--eval', program];
  expect(await run(process.execPath, args, { timeout: 30_000 })).toBe('done\n');
});

it('stays open for a chat listener on Redis, and exits once it has left', async () => {
  const { url } = await forTest(startRedis());
  const program = `
    import { redisStore } from '@lobby-sdk/adapters-redis';
    import { createChat } from '@lobby-sdk/social';
    const [here, there] = [1, 2].map(() => createChat({ store: redisStore({ url: '${url}' }) }));
    await here.join('@inbox:bob', 'bob', ({ text }) => {
      console.log(text);
      here.leave('@inbox:bob', 'bob');
    });
    setTimeout(() => there.sendDirect('ada', 'bob', 'hi'), 500).unref();`;
  const args = ['--import', 'tsx', '--input-type=module', '--eval', program];
  expect(await run(process.execPath, args, { timeout: 30_000 })).toBe('hi\n');
});
