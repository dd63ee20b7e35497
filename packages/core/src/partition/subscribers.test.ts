import { memoryStore } from 'lobby-sdk';
import { expect, it, onTestFinished } from 'vitest';
import { openPartition } from '../index.js';

it('tells onChange of the user’s records and of an erasure, but not of bookkeeping', async () => {
  const notes = { name: 'notes' };
  const partition = openPartition({ name: 'p', store: memoryStore(), format: 1 });
  onTestFinished(() => partition.close());
  const heard = [];
  partition.subscribe({ onChange: (changes) => heard.push(changes.map(({ table }) => table)) });

  await partition.run((tx) => tx.put(notes, 'a', tx.lease()));
  await partition.run((tx) => tx.emit('no record changes'));
  expect(heard).toEqual([['notes']]);
  await partition.run((tx) => tx.erase());
  expect(heard).toHaveLength(2);
});
