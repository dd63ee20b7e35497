import { memoryStore } from '@lobby-sdk/adapters-memory';
import { openPartition } from '@lobby-sdk/core';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';

const marks = { name: 'marks' };

/** A partition whose first commit is taken with word that one writer is now ahead of it. */
async function queuedBehindOne() {
  const [shared, clock, sent] = [memoryStore(), manualClock(), []];
  const store = {
    ...shared,
    async commit(name, commit) {
      const result = await shared.commit(name, commit);
      return sent.push(commit) === 1 ? { ...result, ahead: 1 } : result;
    },
  };
  const partition = openPartition({ name: 'p', format: 1, store, storeTiming: { clock } });
  const other = openPartition({ name: 'p', format: 1, store: shared });
  partition.watch();
  await partition.run((tx) => tx.put(marks, 'first', 1));
  return { partition, other, clock, sent };
}

describe('a writer that the store has queued', () => {
  it('sends its next commit only after the writer ahead', async () => {
    const { partition, other, clock, sent } = await queuedBehindOne();
    const next = partition.run((tx) => tx.put(marks, 'next', 1));
    await clock.advance(150);
    expect(sent).toHaveLength(1);
    await other.run((tx) => tx.put(marks, 'other', 1));
    await next;
    expect(sent.map(({ head }) => head.seq)).toEqual([1, 3]);
  });

  it('passes its turn on when it has nothing to write, even if the writer ahead has died', async () => {
    const { clock, sent } = await queuedBehindOne();
    await clock.advance(1000);
    expect(sent.map(({ changes }) => changes.length)).toEqual([1, 0]);
  });
});
