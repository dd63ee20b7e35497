// Redis restarts from an older snapshot, under players who stay connected.
import { createFriends } from '@lobby-sdk/social';
import { describe, expect, it } from 'vitest';
import { forTest } from './redis-fixtures.js';
import { command } from './redis-groups.js';
import { startRedis } from './redis-server.js';
import { soon, world } from './speech-fixtures.js';

async function onRedis() {
  const redis = await forTest(startRedis());
  return { ...world(redis.url), save: () => command(redis, 'save'), lose: () => redis.restart() };
}

describe('presence', () => {
  const statusesOf = async (friends) => (await friends.presence('ada')).map(({ status }) => status);

  async function setUp() {
    const started = await onRedis();
    const [friends, elsewhere] = [started.part(createFriends), started.part(createFriends)];
    for (const id of ['bob', 'cy', 'di']) {
      await friends.request('ada', id);
      await friends.accept(id, 'ada');
    }
    const shown = {};
    elsewhere.watchPresence('ada', ({ playerId, status }) => {
      if (status === 'offline') delete shown[playerId];
      else shown[playerId] = status;
    });
    return { ...started, friends, shown };
  }

  it.each([
    ['with renewals of the lease', 2000],
    ['between two renewals', 0],
  ])('follows who is connected after a loss %s', async (_when, ms) => {
    const { friends, shown, clock, save, lose } = await setUp();
    await friends.connect('bob');
    await friends.setStatus('bob', 'away');
    await friends.connect('di');
    await save();
    await friends.connect('cy');
    await friends.disconnect('di');
    await clock.advance(ms);
    await lose();

    await soon(async () =>
      expect(await statusesOf(friends)).toEqual(['away', 'online', 'offline']),
    );
    await soon(() => expect(shown).toEqual({ bob: 'away', cy: 'online' }));
    await friends.close();
    await soon(() => expect(shown).toEqual({}));
  });

  it('takes a player offline again who was the last to leave their process', async () => {
    const { friends, shown, save, lose } = await setUp();
    await friends.connect('bob');
    await save();
    await friends.disconnect('bob');
    await lose();
    await friends.connect('cy');
    await soon(async () =>
      expect(await statusesOf(friends)).toEqual(['offline', 'online', 'offline']),
    );
    await soon(() => expect(shown).toEqual({ cy: 'online' }));
  });
});
