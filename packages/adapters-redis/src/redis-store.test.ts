import { execFile } from 'node:child_process';
import { inspect, promisify } from 'node:util';
import { redisStore } from '@lobby-sdk/adapters-redis';
import fc from 'fast-check';
import { checkStore } from 'lobby-sdk/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import {
  commitOf,
  forTest,
  insist,
  listen,
  logOf,
  openStore,
} from '../../../test/redis-fixtures.js';
import { command, says, until } from '../../../test/redis-groups.js';
import { startProxy } from '../../../test/redis-proxy.js';
import { startRedis } from '../../../test/redis-server.js';

let redis, url;
beforeAll(async () => ({ url } = redis = await startRedis()));
beforeEach(() => command(redis, 'flushall'));
afterAll(() => redis.stop());

describe('redisStore', () => {
  it('passes the conformance suite, and leaves no key behind', async () => {
    await checkStore(() => redisStore({ url }));
    expect(await command(redis, 'keys', '*')).toEqual([]);
  });

  it('gives back any name, key and value unchanged', async () => {
    const store = openStore({ url });
    const unit = fc.oneof(
      fc.constantFrom(...'\t\n"\\[],{}%'),
      fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
    );
    const text = fc.string({ unit, maxLength: 5 });
    const value = fc
      .jsonValue({ stringUnit: unit })
      .map((json) => JSON.parse(JSON.stringify(json)));
    const property = fc.asyncProperty(text, text, text, value, async (name, table, key, value) => {
      const commit = commitOf(1, { changes: [{ table, key, value }], events: [value] });
      await store.commit(name, commit);
      expect((await store.read(name, { kind: 'records' })).records).toEqual(commit.changes);
      expect((await logOf(store, name)).commits).toEqual([{ ...commit, drop: false }]);
      await store.commit(name, commitOf(2, { drop: true }));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('reads a large partition in bounded pages', async () => {
    const store = openStore({ url });
    const value = 'x'.repeat(4000);
    const changes = Array.from({ length: 2000 }, (_, key) => ({
      table: 't',
      key: `${key}`,
      value,
    }));
    await store.commit('p', commitOf(1, { changes }));
    const page = await store.read('p', { kind: 'records' });
    expect(page.records.length).toBeLessThan(500);
    expect(page.cursor).toBeDefined();
  });

  it('refuses data in a layout that it does not know', async () => {
    await command(redis, 'hset', 'lobby:{p}', 'state', '2 unknown');
    await expect(logOf(openStore({ url }))).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' });
  });

  it('keeps the same connections however many partitions it watches', async () => {
    const [store, writer] = [openStore({ url: `${url}/5` }), openStore({ url: `${url}/5` })];
    let heard = 0;
    const stops = Array.from({ length: 3000 }, (_, n) => store.watch(`p${n}`, () => heard++));
    await until('all are subscribed', () => heard === 3000);
    await Promise.all(stops.map((_, n) => writer.commit(`p${n}`, commitOf(1))));
    await until('all are told', () => heard === 6000);
    expect(String(await command(redis, 'client', 'list')).match(/ db=5 /g)).toHaveLength(3);
    for (const stop of stops) stop();
    await until('none is left', () => says(redis, /^$/, 'pubsub', 'shardchannels', '*@5'));
  });

  it('holds a process open for a reply, and not for a watch', async () => {
    const program = `
      const { redisStore } = await import(${JSON.stringify(new URL('index.ts', import.meta.url))});
      const store = redisStore({ url: '${url}' });
      store.watch('p', () => {});
      console.log((await store.read('p', { kind: 'records' })).records);`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', program];
    const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 50_000 });
    expect(stdout).toBe('[]\n');
  });
});

describe('the log', () => {
  it('is bounded by bytes, and keeps the latest half of them', async () => {
    const store = openStore({ url, maxLogBytes: 20_000 });
    for (let seq = 1; seq <= 100; seq++) {
      await store.commit('p', commitOf(seq, { events: ['x'.repeat(1000)] }));
      const seqs = (await logOf(store)).commits.map(({ head }) => head.seq);
      expect(seqs).toEqual(seqs.map((_, index) => seq - seqs.length + 1 + index));
      expect(seqs.length).toBeGreaterThanOrEqual(Math.min(seq, 9));
      expect(seqs.length).toBeLessThanOrEqual(20);
    }
  });

  it('sheds old commits while the partition is busy, and vanishes when it is quiet', async () => {
    const store = openStore({ url, logTtlMs: 100 });
    let seq = 0;
    await until('the first commit is trimmed', async () => {
      await store.commit('p', commitOf(++seq));
      return (await logOf(store)).commits[0].head.seq > 1;
    });
    await until('only the records remain', () => says(redis, /^lobby:\{p}$/, 'keys', '*'));
    await store.commit('p', commitOf(++seq));
    expect((await logOf(store)).commits.map(({ head }) => head.seq)).toEqual([seq]);
  });

  it('is not mistaken for the history of a partition that was deleted behind our back', async () => {
    const store = openStore({ url });
    for (const seq of [1, 2, 3]) await store.commit('p', commitOf(seq));
    await command(redis, 'del', 'lobby:{p}');
    expect(await logOf(store)).toMatchObject({ head: undefined, commits: [] });
    expect((await store.commit('p', commitOf(4))).committed).toBe(false);
    await store.commit('p', commitOf(1));
    expect(await command(redis, 'llen', 'lobby:{p}:log')).toBe(1);
  });
});

describe('notifications', () => {
  it('are not sent to a writer that is the only listener', async () => {
    const store = openStore({ url });
    const heard = await listen(store);
    await command(redis, 'config', 'resetstat');
    await store.commit('p', commitOf(1));
    expect(heard).toEqual([1]);
    expect(await says(redis, /spublish/, 'info', 'commandstats')).toBe(false);
  });

  it('come once each, with the commit unless it is huge', async () => {
    const [a, b] = [openStore({ url }), openStore({ url })];
    const heard = [await listen(a), await listen(b)];
    await a.commit('p', commitOf(1));
    await b.commit('p', commitOf(2));
    await until('both know', () => heard.every((list) => list.length === 2));
    expect(heard.map((list) => list.toSorted())).toEqual([
      [1, 2],
      [1, 2],
    ]);
    await a.commit('p', commitOf(3, { events: ['x'.repeat(2 ** 21)] }));
    await until('b is told to look', () => heard[1][2] === 'look');
  });

  it('stay inside their database and prefix', async () => {
    const heard = await listen(openStore({ url }));
    await openStore({ url: `${url}/1` }).commit('p', commitOf(1));
    await openStore({ url, prefix: 'other:' }).commit('p', commitOf(1));
    await openStore({ url }).commit('p', commitOf(7, { parent: '' }));
    await until('ours arrives', () => heard.length > 0);
    expect(heard).toEqual([7]);
  });

  it('resume after a broken connection, with a hint to look for what was missed', async () => {
    const heard = await listen(openStore({ url }));
    await command(redis, 'client', 'kill', 'type', 'pubsub');
    await until('it is back', () => heard.includes('look'));
    await openStore({ url }).commit('p', commitOf(1));
    await until('it hears again', () => heard.includes(1));
  });
});

describe('turns', () => {
  it('go to refused writers in the order they came', async () => {
    const store = openStore({ url });
    await store.commit('p', commitOf(1));
    const stale = (writer) => commitOf(1, { writer, head: { ...commitOf(1).head, id: writer } });
    // A turn is short, so all are sent together and Redis runs them in a row.
    const results = await Promise.all(
      [
        ...['b', 'c', 'b'].map(stale),
        ...['a', 'c', 'b'].map((writer) => commitOf(2, { writer })),
        ...['b', 'a', 'c'].map((writer) => commitOf(3, { writer })),
      ].map((commit) => store.commit('p', commit)),
    );
    const fates = results.map(({ committed, ahead }) => (committed ? 'won' : ahead));
    expect(fates).toEqual([0, 1, 0, 2, 1, 'won', 2, 1, 'won']);
  });

  it('come round again to the writer of a large commit, while others wait', async () => {
    const store = openStore({ url });
    const events = ['x'.repeat(5000)];
    expect((await store.commit('p', commitOf(1, { writer: 'a', events }))).ahead).toBeUndefined();
    const results = await Promise.all(
      [
        commitOf(9, { writer: 'a' }),
        commitOf(9, { writer: 'b' }),
        commitOf(2, { writer: 'a', events }),
        commitOf(3, { writer: 'b', events }),
        commitOf(4, { writer: 'a' }),
        commitOf(5, { writer: 'b', events }),
      ].map((commit) => store.commit('p', commit)),
    );
    expect(results.map(({ committed }) => committed)).toEqual([
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
    expect(results.map(({ ahead }) => ahead)).toEqual([0, 1, 1, 1, undefined, undefined]);
  });
});

describe('when Redis misbehaves', () => {
  it('loads the script again after a flush', async () => {
    const store = openStore({ url });
    await store.commit('p', commitOf(1));
    await command(redis, 'script', 'flush');
    expect((await store.commit('p', commitOf(2))).committed).toBe(true);
  });

  it('gives up on a silent connection, and shows a resent commit as applied', async () => {
    const proxy = await forTest(startProxy(redis));
    const store = openStore({ url: proxy.url });
    await store.commit('p', commitOf(1));
    proxy.loseReplies();
    await expect(store.commit('p', commitOf(2))).rejects.toThrow(/STORE_UNAVAILABLE.*silent/);
    proxy.cut();
    expect(await store.commit('p', commitOf(2))).toMatchObject({
      committed: false,
      head: { id: 'c2' },
    });
  });

  it('fails while it is down, naming no password, and sends nothing later', async () => {
    const server = await forTest(startRedis({ config: ['requirepass s3cret'] }));
    const store = openStore({ url: `redis://:s3cret@127.0.0.1:${server.port}` });
    await logOf(store);
    await server.kill();
    for (const name of ['first', 'second']) {
      const error = await store.commit(name, commitOf(1)).catch((thrown) => thrown);
      expect(error.code).toBe('STORE_UNAVAILABLE');
      expect(error.message).toContain(`127.0.0.1:${server.port}`);
      expect(inspect([error, store], { depth: 10, showHidden: true })).not.toContain('s3cret');
    }
    await server.restart();
    await insist(store, commitOf(1));
    for (const name of ['first', 'second']) expect((await logOf(store, name)).head).toBeUndefined();
  });

  it('refuses a server that may evict its keys, until that is put right', async () => {
    const config = ['maxmemory 100mb', 'maxmemory-policy allkeys-lru'];
    const server = await forTest(startRedis({ config }));
    const store = openStore({ url: server.url });
    await expect(store.commit('p', commitOf(1))).rejects.toThrow(/UNSAFE_EVICTION.*allkeys-lru/);
    expect(await command(server, 'dbsize')).toBe(0);
    await command(server, 'config', 'set', 'maxmemory-policy', 'volatile-lru');
    await insist(store, commitOf(1));
    await command(server, 'config', 'set', 'maxmemory-policy', 'allkeys-random');
    await until('it notices', () =>
      logOf(store).then(
        () => false,
        (e) => e.code === 'UNSAFE_EVICTION',
      ),
    );
  });

  it.each(['noeviction', 'volatile-lru'])('loses no record when full under %s', async (policy) => {
    const config = ['maxmemory 3mb', `maxmemory-policy ${policy}`];
    const store = openStore({ url: (await forTest(startRedis({ config }))).url });
    const value = 'x'.repeat(20_000);
    let [seq, error] = [0, undefined];
    while (!error && seq < 1000) {
      const commit = commitOf(seq + 1, { changes: [{ table: 't', key: `${seq}`, value }] });
      await store.commit('p', commit).then(
        () => seq++,
        (thrown) => (error = thrown),
      );
    }
    expect(error.code).toBe('STORE_FULL');
    const keys = new Set();
    for (let page = { cursor: '0' }; page.cursor;) {
      page = await store.read('p', { kind: 'records', cursor: page.cursor });
      expect(page.head.seq).toBe(seq);
      for (const { key } of page.records) keys.add(key);
    }
    expect(keys.size).toBe(seq);
  });

  it('fails for good once closed', async () => {
    const store = openStore({ url });
    const pending = logOf(store);
    await store.close();
    await expect(pending).rejects.toThrow(/closed/);
    await expect(logOf(store)).rejects.toMatchObject({ code: 'STORE_CLOSED' });
  });
});
