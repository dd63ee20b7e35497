import { Redis } from 'ioredis';
import { createSentinel } from 'redis';
import { describe, expect, it } from 'vitest';
import {
  commitOf,
  forTest,
  insist,
  listen,
  logOf,
  openStore,
} from '../../../../test/redis-fixtures.js';
import {
  command,
  says,
  startReplica,
  startSentinel,
  until,
} from '../../../../test/redis-groups.js';
import { startRedis } from '../../../../test/redis-server.js';

const seqOn = async (server) => JSON.parse(await command(server, 'hget', 'lobby:{p}', 'head')).seq;

describe('a primary with a replica', () => {
  it('acknowledges, announces or shows a commit only once the replica has it', async () => {
    const primary = await forTest(startRedis());
    const replica = await forTest(startReplica(primary));
    const store = openStore({ url: primary.url });
    await store.commit('p', commitOf(1));
    expect(await seqOn(replica)).toBe(1);
    const other = openStore({ url: primary.url });
    const heard = await listen(other);

    replica.signal('SIGSTOP');
    await expect(store.commit('p', commitOf(2))).rejects.toThrow(/STORE_UNAVAILABLE.*0 of 1/);
    expect(await seqOn(primary)).toBe(2);
    await expect(openStore({ url: primary.url }).commit('p', commitOf(2))).rejects.toThrow(
      /0 of 1/,
    );
    await expect(logOf(other, 'p', 1)).rejects.toThrow(/0 of 1/);
    expect(heard).toEqual([]);
    const hasty = openStore({ url: primary.url, minReplicas: 0 });
    expect((await hasty.commit('q', commitOf(1))).committed).toBe(true);

    replica.signal('SIGCONT');
    await insist(store, commitOf(2));
    expect(await seqOn(replica)).toBe(2);
    await until('the commit is announced', () => heard.includes(2));
    await expect(logOf(openStore({ url: replica.url }))).rejects.toThrow(/is a replica/);

    await command(primary, 'config', 'resetstat');
    await Promise.all(Array.from({ length: 100 }, (_, n) => store.commit(`p${n}`, commitOf(1))));
    expect(await says(primary, /cmdstat_wait:calls=\d,/, 'info', 'commandstats')).toBe(true);

    await replica.kill();
    await expect(store.commit('p', commitOf(3))).rejects.toThrow(/replicas/);
    await insist(store, commitOf(3));
    const strict = openStore({ url: primary.url, minReplicas: 1 });
    await expect(strict.commit('p', commitOf(4))).rejects.toThrow(/0 of 1/);
  });
});

describe('Sentinel', () => {
  it('is followed through a crash, from a URL and from either client', async () => {
    const group = await forTest(startSentinel());
    const sentinels = group.sentinels.map(({ port }) => ({ host: '127.0.0.1', port }));
    const stores = [
      openStore({ url: group.url }),
      openStore({ client: new Redis({ sentinels, name: 'main', lazyConnect: true }) }),
      openStore({ client: createSentinel({ sentinelRootNodes: sentinels, name: 'main' }) }),
    ];
    const heard = await listen(openStore({ url: group.url }));
    let seq = 0;
    for (const store of stores) await store.commit('p', commitOf(++seq));
    await group.servers[0].kill();
    await insist(stores[0], commitOf(++seq));
    await until('the watcher is back', () => heard.includes('look'));
    for (const store of stores) await insist(store, commitOf(++seq));
    await until('it hears the last commit', () => heard.includes(seq));
    expect(await seqOn(group.servers[1])).toBe(seq);
    await expect(logOf(openStore({ url: group.sentinels[0].url }))).rejects.toThrow(
      /is a Sentinel/,
    );
  });

  it('acknowledges nothing on a primary that was replaced while it ran', async () => {
    const group = await forTest(startSentinel());
    const store = openStore({ url: group.url });
    await store.commit('p', commitOf(1));
    await command(group.sentinels[0], 'sentinel', 'failover', 'main');
    let seq = 1;
    while ((await group.primary()) === group.servers[0]) await insist(store, commitOf(++seq));
    await insist(store, commitOf(++seq));
    expect(await seqOn(group.servers[1])).toBe(seq);
  });
});
