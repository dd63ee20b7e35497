import { memoryStore } from '@lobby-sdk/adapters-memory';
import { checkStore } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';

const editCommit = (edit) => (store) => ({
  commit: (name, commit) => store.commit(name, { ...commit, ...edit(commit) }),
});
const editChange = (edit) => editCommit(({ changes }) => ({ changes: changes.flatMap(edit) }));
const editReading = (edit) => (store) => ({
  async read(name, request) {
    const reading = await store.read(name, request);
    return { ...reading, ...edit(reading, request) };
  },
});
const editWrite = (edit) => (store) => ({
  write: (name, write) => store.write(name, { ...write, ...edit(write) }),
});
const editQuery = (edit) => (store) => ({
  select: (name, queries) =>
    store.select(
      name,
      queries.map((query) => ({ ...query, ...edit(query) })),
    ),
});
const headOf = async (store, name) => (await store.read(name, { kind: 'log', afterSeq: 1e9 })).head;

// Each has one mistake that a real store might make, and the check that must find it.
const broken = {
  'checks the head outside the write': [
    /exactly one/,
    (store) => ({
      async commit(name, commit) {
        if (((await headOf(store, name))?.id ?? '') !== commit.parent) {
          return store.commit(name, commit);
        }
        await store.commit(name, commit);
        return { committed: true };
      },
    }),
  ],
  'compares sequence numbers': [
    /compares the head’s id/,
    (store) => ({
      async commit(name, commit) {
        const head = await headOf(store, name);
        const follows = (head?.seq ?? 0) + 1 === commit.head.seq;
        return store.commit(name, follows ? { ...commit, parent: head?.id ?? '' } : commit);
      },
    }),
  ],
  'refuses without the log': [
    /returns what was missed/,
    (store) => ({
      commit: async (name, commit) => ({ ...(await store.commit(name, commit)), commits: [] }),
    }),
  ],
  'reads the head and the records apart': [
    /same instant/,
    (store) => ({
      async read(name, request) {
        const head = await headOf(store, name);
        return { ...(await store.read(name, request)), head };
      },
    }),
  ],
  'deletes falsy values': [
    /any JSON/,
    editChange((change) => ({ ...change, value: change.value || undefined })),
  ],
  'ignores deletions': [
    /deletes records/,
    editChange((change) => (change.value === undefined ? [] : change)),
  ],
  'loses lone surrogates': [
    /any string/,
    editChange((change) => ({ ...change, key: Buffer.from(change.key).toString() })),
  ],
  'folds the case of names': [
    /partitions apart/,
    (store) => ({
      ...Object.fromEntries(
        ['read', 'commit', 'select', 'write', 'watch'].map((method) => [
          method,
          (name, request) => store[method](name.toLowerCase(), request),
        ]),
      ),
    }),
  ],
  'forgets events': [/gives the log/, editCommit(() => ({ events: [] }))],
  'ignores drop': [/drops a partition/, editCommit(() => ({ drop: false }))],
  'gives the log newest first': [
    /oldest first/,
    editReading(({ commits }) => ({ commits: commits?.toReversed() })),
  ],
  'pages by offset': [
    /unchanged record/,
    editReading(({ records }, { cursor = '0' }) => {
      const end = Number(cursor) + 1000;
      return {
        records: records?.slice(Number(cursor), end),
        cursor: end < records?.length ? String(end) : undefined,
      };
    }),
  ],
  'tells the time in seconds': [/the time/, editReading(() => ({ time: Date.now() / 1000 }))],
  'ignores what a write expects': [/only if every record/, editWrite(() => ({ expect: [] }))],
  'rounds scores': [
    /by score/,
    editWrite(({ changes }) => ({
      changes: changes.map((change) =>
        change.score ? { ...change, score: Math.fround(Math.min(change.score, 1e30)) } : change,
      ),
    })),
  ],
  'appends one at a time': [
    /each append/,
    editWrite(({ changes }) => ({
      changes: changes.map((change) => (change.append ? { ...change, append: 1 } : change)),
    })),
  ],
  'ignores offsets': [/ranges/, editQuery(() => ({ offset: undefined }))],
  'cannot go backwards': [/ranges/, editQuery(() => ({ reverse: false }))],
  'answers queries one by one': [
    /one instant/,
    (store) => ({
      async select(name, queries) {
        const answers = [];
        for (const query of queries) answers.push(...(await store.select(name, [query])).answers);
        return { answers };
      },
    }),
  ],
  'lists everything': [
    /by prefix/,
    (store) => ({ list: (_prefix, cursor) => store.list('', cursor) }),
  ],
  'never notifies': [/tells watchers/, () => ({ watch: () => () => {} })],
  'cannot stop watching': [
    /stops telling/,
    (store) => ({ watch: (name, listener) => (store.watch(name, listener), () => {}) }),
  ],
};

describe('checkStore', () => {
  it.each(Object.keys(broken))('catches a store that %s', async (mistake) => {
    const [check, spoil] = broken[mistake];
    const store = memoryStore();
    const timeoutMs = mistake === 'never notifies' ? 200 : undefined;
    const error = await checkStore(() => ({ ...store, ...spoil(store) }), { timeoutMs }).catch(
      (thrown) => thrown,
    );
    expect(error.code).toBe('STORE_NONCONFORMING');
    expect(error.details.failed).toContainEqual(expect.stringMatching(check));
    expect(error.details.failed).not.toContain('reads an unknown partition as an empty one');
    expect(error.message).toMatch(check);
  });

  it('says what it was waiting for when a check runs out of time', async () => {
    const store = { ...memoryStore(), watch: () => () => {} };
    await expect(checkStore(() => store, { timeoutMs: 200 })).rejects.toThrow(/waiting for watch/);
  });

  it('says so when open gives no store', async () => {
    await expect(checkStore(() => ({}))).rejects.toThrow(/result of open is not valid/);
    await expect(checkStore(memoryStore())).rejects.toThrow(/open is not valid/);
  });
});
