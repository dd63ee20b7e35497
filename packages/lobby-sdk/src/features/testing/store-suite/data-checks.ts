import { equal, ok } from 'node:assert/strict';
import { allRecords } from './records.js';
import { put, remove, times, type Checks } from './subject.js';
import { same } from './same.js';

export const AWKWARD = [
  ...['', ' ', 'a', 'A', 'a ', '__proto__', 'head', 'null', '0', '00', 'a:b{c}', '{}', '}', ':log'],
  ...['%', '%0025', '*', '"', "'", '\\', '","', '\0', '\t', '\n],[', '\u00e9', 'e\u0301', '🎲'],
  ...['\ud800', '\udc00', '\ufffd', '長'.repeat(600)],
];

export const VALUES = [
  ...[null, false, true, 0, -1.5, 1e300, 0.1 + 0.2, Number.MAX_SAFE_INTEGER, [], {}, [[], [null]]],
  ...AWKWARD,
  JSON.parse('{"__proto__":{"a":1},"":[{"\\u0000":"\\ud800"}]}') as unknown,
];

/** What a store keeps, and gives back. */
export const dataChecks: Checks = {
  async 'reads an unknown partition as an empty one'({ subject }) {
    const partition = subject();
    await partition.verify();
    await partition.verifyLog(0);
  },

  async 'writes, overwrites and deletes records'({ subject, other }) {
    const partition = subject();
    await partition.write([put('a', 1), put('b', { n: 2 }), put('a', 3, 'u'), remove('never')]);
    await partition.verify(other);
    await partition.write([put('b', { m: 4 }), remove('a')]);
    await partition.verify(other);
    await partition.write([remove('b'), remove('a', 'u')]);
    await partition.verify(other);
  },

  async 'moves the head for a commit without changes'({ subject }) {
    const partition = subject();
    await partition.write();
    await partition.write();
    await partition.verify();
  },

  async 'keeps any JSON as a value or an event'({ subject, other }) {
    const partition = subject();
    const changes = VALUES.map((value, index) => put(`${index}`, value));
    await partition.write(changes, { events: VALUES });
    await partition.verify(other);
    await partition.verifyLog(0, other);
  },

  async 'keeps the order of an object’s fields'({ subject, other }) {
    const partition = subject();
    await partition.write([put('a', { zebra: 1, b: 2, ant: 3 })]);
    const { records } = await allRecords(other, partition.name);
    same(Object.keys(records[0]?.value ?? {}), ['zebra', 'b', 'ant']);
  },

  async 'takes any string as a table or a key'({ subject, other }) {
    const partition = subject();
    const pairs = AWKWARD.flatMap((text) => [put(text, 0, 'k'), put('k', 0, text)]);
    for (const mark of [':', '/', ',', '\0', '']) {
      pairs.push(put('z', 0, `x${mark}y`), put(`y${mark}z`, 0, 'x'));
    }
    await partition.write(pairs.map((entry, value) => ({ ...entry, value })));
    await partition.verify(other);
    await partition.write(
      pairs.flatMap(({ key, table }, at) => (at % 3 ? [] : remove(key, table))),
    );
    await partition.verify(other);
    await partition.verifyLog(0, other);
  },

  async 'keeps partitions apart, whatever their names'({ subject, other }) {
    const partitions = AWKWARD.map((suffix) => subject(suffix));
    for (const [index, partition] of partitions.entries()) await partition.write([put('a', index)]);
    for (const partition of partitions) {
      await partition.verify(other);
      await partition.verifyLog(0, other);
    }
  },

  async 'takes a commit of 20,000 changes, and one of 2 MB'({ subject, other }) {
    const partition = subject();
    await partition.write(times(20_000, (index) => put(`${index}`, index)));
    await partition.write([put('large', 'x'.repeat(2 ** 21))]);
    await partition.verify(other);
    await partition.write(times(19_990, (index) => remove(`${index}`)));
    await partition.verify(other);
  },

  async 'shows every unchanged record in pages read between commits'({ subject, other }) {
    const partition = subject();
    const count = 6000;
    await partition.write(times(count, (index) => put(`${index}`, index)));
    // The odd records go in a scattered order, which moves the rest up under a cursor that counts.
    const doomed = times(count / 2, (index) => remove(`${(index * 2 * 7 + 1) % count}`));
    const { records } = await allRecords(other, partition.name, () =>
      partition.write(doomed.splice(0, 500)),
    );
    const unchanged = records.filter(({ value }) => (value as number) % 2 === 0);
    equal(unchanged.length, count / 2, 'paging skipped records that never changed');
  },

  async 'gives the log past any sequence number, oldest first'({ subject, other }) {
    const partition = subject();
    for (let seq = 1; seq <= 12; seq++) {
      await partition.write([put('z', seq), remove('m'), put('a', seq)], { events: [seq, 'e'] });
    }
    for (const afterSeq of [0, 1, 9, 11, 12, 13]) await partition.verifyLog(afterSeq, other);
  },

  async 'drops a partition with its head, records and log'({ subject, other }) {
    const [partition, neighbour] = [subject('a'), subject('ab')];
    await neighbour.write([put('a', 0)]);
    for (const key of ['a', 'b', 'c']) await partition.write([put(key, 1)]);
    await partition.write([], { drop: true });
    await partition.verify(other);
    await partition.verifyLog(0, other);
    await partition.write([put('d', 2)]);
    await partition.verify(other);
    await partition.verifyLog(0, other);
    await neighbour.verify(other);
  },

  async 'tells the time in epoch milliseconds, if at all'({ subject }) {
    const partition = subject();
    const result = await partition.offer(partition.draft());
    for (const { time } of [result, await allRecords(partition.store, partition.name)]) {
      const isNear = typeof time === 'number' && Math.abs(time - Date.now()) < 3_600_000;
      ok(time === undefined || isNear, `its time is ${JSON.stringify(time)}`);
    }
  },

  async 'keeps data when a handle is closed'({ subject, open }) {
    const partition = subject();
    const store = await open();
    ok((await partition.offer(partition.draft([put('a', 1)]), store)).committed);
    await store.close();
    await partition.verify(await open());
  },
};
