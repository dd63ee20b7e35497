import { redisStore } from '@lobby-sdk/adapters-redis';
import { Cluster } from 'ioredis';
import { checkStore } from 'lobby-sdk/testing';
import { createCluster } from 'redis';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { commitOf, insist, listen, logOf, openStore } from '../../../../test/redis-fixtures.js';
import { command, startCluster, until } from '../../../../test/redis-groups.js';

let cluster, url;
beforeAll(async () => ({ url } = cluster = await startCluster({ replicas: true })));
afterAll(() => cluster.stop());

describe('a Cluster', () => {
  it('passes the conformance suite from the URL of one node', async () => {
    await checkStore(() => redisStore({ url }));
  });

  it.each([
    ['ioredis', () => new Cluster([url], { lazyConnect: true, keyPrefix: 'ioredis:' })],
    ['node-redis', () => createCluster({ rootNodes: [{ url }], keyPrefix: 'node-redis:' })],
  ])('gets partitions on all its nodes through %s', async (name, makeClient) => {
    const store = openStore({ client: makeClient() });
    await Promise.all(Array.from({ length: 60 }, (_, n) => store.commit(`p${n}`, commitOf(1))));
    for (const server of cluster.servers) {
      expect((await command(server, 'keys', `${name}:*}`)).length).toBeGreaterThan(10);
    }
  });

  it('is followed through a slot migration', async () => {
    const store = openStore({ url });
    const heard = await listen(openStore({ url }), 'moving');
    let seq = 1;
    await store.commit('moving', commitOf(seq));
    const from = await cluster.ownerOf('{moving}');
    await cluster.migrate('{moving}', async () => {
      expect((await store.commit('moving', commitOf(++seq))).committed).toBe(true);
    });
    expect(await cluster.ownerOf('{moving}')).not.toBe(from);
    await until('the watcher has moved', () => heard.includes('look'));
    await store.commit('moving', commitOf(++seq));
    await until('it hears again', () => heard.includes(seq));
    expect((await logOf(store, 'moving')).commits).toHaveLength(seq);
  });

  it('is followed through the crash of the only node that it was told of', async () => {
    const owner = await cluster.ownerOf('{p}');
    const store = openStore({ url: owner.url });
    const heard = await listen(openStore({ url: owner.url }));
    await store.commit('p', commitOf(1));
    await owner.kill();
    await insist(store, commitOf(2));
    await until('the watcher has moved', () => heard.includes('look'));
    await store.commit('p', commitOf(3));
    await until('it hears again', () => heard.includes(3));
  });
});
