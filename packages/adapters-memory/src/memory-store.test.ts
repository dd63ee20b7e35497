import { memoryStore } from '@lobby-sdk/adapters-memory';
import { checkStore } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';

async function filled(count, eventsEach) {
  const store = memoryStore();
  for (let seq = 1; seq <= count; seq++) {
    await store.commit('p', {
      parent: seq === 1 ? '' : `c${seq - 1}`,
      head: { seq, id: `c${seq}`, time: seq, format: 1 },
      changes: [],
      events: new Array(eventsEach).fill(0),
    });
  }
  return store;
}

const loggedSeqs = async (store) =>
  (await store.read('p', { kind: 'log', afterSeq: 0 })).commits.map(({ head }) => head.seq);

describe('memoryStore', () => {
  it('passes the conformance suite', async () => {
    const store = memoryStore();
    expect(await checkStore(() => store)).not.toHaveLength(0);
  });

  it('keeps only the latest 128 commits', async () => {
    const seqs = await loggedSeqs(await filled(1000, 1));
    expect(seqs).toEqual(Array.from({ length: 128 }, (_, index) => 873 + index));
  });

  it('keeps fewer when they are large, but always the last', async () => {
    expect(await loggedSeqs(await filled(5, 50_000))).toEqual([5]);
  });

  it('shares nothing between instances', async () => {
    await filled(1, 0);
    expect((await memoryStore().read('p', { kind: 'records' })).head).toBeUndefined();
  });
});
