import { equal, ok } from 'node:assert/strict';
import type { Answer, Change, Listing, Query, RangeQuery, Store } from '../../../index.js';
import { AWKWARD, VALUES } from './data-checks.js';
import { same } from './same.js';
import { put, remove, times, type Checks } from './subject.js';

const scored = (key: string, score: number, table = 't'): Change => ({
  table,
  key,
  value: key,
  score,
});
const keysOf = ({ items = [] }: Answer): string => items.map(({ key }) => key).join(' ');

async function listAll(
  store: Store,
  prefix: string,
): Promise<[partitions: string[], collections: string[]]> {
  const pages: Listing[] = [];
  do pages.push(await store.list(prefix, pages.at(-1)?.cursor));
  while (pages.at(-1)!.cursor !== undefined);
  const all = (kind: 'partitions' | 'collections'): string[] =>
    [...new Set(pages.flatMap((page) => page[kind]))].sort();
  return [all('partitions'), all('collections')];
}

/** How a store keeps collections, and lists what it holds. */
export const collectionChecks: Checks = {
  async 'reads an unknown collection as an empty one'({ collection }) {
    const subject = collection();
    await subject.verify();
    equal(keysOf(await subject.ask({ kind: 'range', table: 't', limit: 5 })), '');
    equal((await subject.ask({ kind: 'count', table: 't' })).count, 0);
    equal((await subject.ask({ kind: 'position', table: 't', key: 'a' })).count, undefined);
  },

  async 'keeps any string and any JSON in a collection, and keeps collections apart'({
    collection,
    other,
  }) {
    const subject = collection('all');
    const changes = [
      ...VALUES.map((value, index) => put(`${index}`, value, 'values')),
      ...AWKWARD.flatMap((text, index) => [scored(text, index, 'keys'), scored('k', index, text)]),
    ];
    await subject.write(changes);
    await subject.verify(other);
    const { items = [] } = await subject.ask({ kind: 'range', table: 'keys', limit: 100 });
    same(
      items.map(({ key }) => key),
      AWKWARD,
    );
    await subject.write(
      changes.flatMap(({ key, table }, at) => (at % 3 ? [] : remove(key, table))),
    );
    await subject.verify(other);

    const neighbours = AWKWARD.map((suffix) => collection(suffix));
    for (const [index, neighbour] of neighbours.entries()) await neighbour.write([put('a', index)]);
    for (const neighbour of neighbours) await neighbour.verify(other);
  },

  async 'gives ranges, counts and positions by score, and then by key'({ collection, other }) {
    const subject = collection();
    const scores = {
      g: 1e300,
      c: 0.3,
      e: 0.1 + 0.2,
      b: 0.3,
      a: -2,
      f: 2 ** 53,
      D: 0.3,
      moved: -9,
      unscored: 1,
      deleted: 1,
    };
    await subject.write([
      ...Object.entries(scores).map(([key, score]) => scored(key, score)),
      scored('x', 0, 'u'),
    ]);
    await subject.write([scored('moved', 5), put('unscored', 1), remove('deleted')]);
    await subject.verify(other);
    const ranges: [Partial<RangeQuery>, string][] = [
      [{}, 'a D b c e moved f g'],
      [{ reverse: true }, 'g f moved e c b D a'],
      [{ min: 0.3, max: 0.3 }, 'D b c'],
      [{ min: 0.1 + 0.2, limit: 2 }, 'e moved'],
      [{ min: 0, offset: 1, limit: 3 }, 'b c e'],
      [{ min: 0, max: 5, reverse: true, offset: 3 }, 'b D'],
      [{ max: 5, offset: 6 }, ''],
      [{ min: 6, max: 4 }, ''],
    ];
    for (const [range, expected] of ranges) {
      const query = { kind: 'range', table: 't', limit: 100, ...range } as const;
      same(keysOf(await subject.ask(query, other)), expected, JSON.stringify(range));
    }
    const { answers } = await other.select(subject.name, [
      { kind: 'count', table: 't' },
      { kind: 'count', table: 't', min: 0.3, max: 5 },
      ...['a', 'c', 'g', 'unscored', 'deleted'].map((key): Query => ({
        kind: 'position',
        table: 't',
        key,
      })),
    ]);
    same(
      answers.map(({ count }) => count),
      [8, 5, 0, 3, 7, undefined, undefined],
    );
  },

  async 'writes only if every record is as expected'({ collection }) {
    const subject = collection();
    const [a, b] = [
      { table: 't', key: 'a' },
      { table: 't', key: 'b' },
    ];
    const first = await subject.write([put('a', 1)], [a, b]);
    const second = await subject.write([put('a', 2)], [{ ...a, version: first.id }, b]);
    const stale = [
      [a],
      [{ ...a, version: first.id }],
      [
        { ...a, version: second.id },
        { ...b, version: second.id },
      ],
    ];
    for (const expect of stale) {
      const { written } = await subject.offer([put('a', 'stale'), put('c', 'stale')], expect);
      equal(written, false, 'it took a write although a record was not as expected');
    }
    await subject.verify();
  },

  async 'lets exactly one of many racing writes win'({ collection, other }) {
    const subject = collection();
    for (let round = 0; round < 10; round++) {
      const expect = [{ table: 't', key: `${round}` }];
      const results = await Promise.all(
        times(8, (index) =>
          subject.offer([put(`${round}`, index)], expect, index % 2 ? other : undefined),
        ),
      );
      const winners = results.filter(({ written }) => written).length;
      equal(winners, 1, `${winners} writes that expected the same were taken`);
    }
    await subject.verify();
  },

  async 'gives each append the next score, also in a race'({ collection, other }) {
    const subject = collection();
    const results = await Promise.all(
      times(20, (index) =>
        subject.offer(
          [{ ...put(`${index}`, index), append: 1 }],
          [],
          index % 2 ? other : undefined,
        ),
      ),
    );
    same(
      results.map(({ scores }) => scores?.[0]).sort((a, b) => a! - b!),
      times(20, (index) => index + 1),
    );
    const { scores } = await subject.write([
      { ...put('a', 0), append: 5 },
      { ...put('b', 0, 'u'), append: 1 },
      { ...put('c', 0), append: 2 },
    ]);
    same(scores && [...scores], [25, 1, 27]);
    await subject.verify(other);
  },

  async 'answers all queries from one instant'({ collection, other }) {
    const subject = collection();
    const queries = ['t', 'u'].map((table): Query => ({ kind: 'keys', table, keys: ['a'] }));
    for (let value = 0; value < 30; value++) {
      const [{ answers }] = await Promise.all([
        other.select(subject.name, queries),
        subject.write([put('a', value), put('a', value, 'u')]),
      ]);
      const [first, second] = answers.map(({ items }) => items?.[0]?.value);
      equal(first, second, 'two answers are from either side of a write');
    }
  },

  async 'takes a write of 10,000 changes'({ collection, other }) {
    const subject = collection();
    const changes = times(10_000, (index) => scored(`${index}`, index));
    await subject.write(
      changes,
      changes.map(({ table, key }) => ({ table, key })),
    );
    await subject.verify(other);
    const { items = [] } = await subject.ask({
      kind: 'range',
      table: 't',
      offset: 500,
      limit: 9000,
    });
    same([items.length, items[0]?.key, items.at(-1)?.key], [9000, '500', '9499']);
  },

  async 'tells watchers of writes, and passes only true changes'({ collection, other, tick }) {
    const subject = collection();
    const heard: (readonly Change[] | undefined)[] = [];
    const stop = other.watch(subject.name, (_commit, changes) => heard.push(changes));
    // The first call may be about the subscription itself.
    for (let value = 1; heard.length < 2; value++) {
      await subject.offer([put('refused', 0)], [{ table: 't', key: 'a', version: 'gone' }]);
      await subject.write([{ ...put('a', value), append: 1 }, remove('b')]);
      await tick('watch to call its listener after a write');
    }
    stop();
    for (const changes of heard.filter((hint) => hint !== undefined)) {
      const [stored, deleted] = ['a', 'b'].map((key) =>
        changes.find((change) => change.key === key),
      );
      ok(changes.length === 2 && stored && deleted, 'it announced changes that were not made');
      same([stored.score, deleted.value], [stored.value, undefined]);
    }
  },

  async 'lists what exists, by prefix'({ subject, collection, other }) {
    const [prefix, dropped, emptied] = [
      subject('*[').name,
      subject('*[dropped'),
      collection('*[emptied'),
    ];
    const partitions = AWKWARD.map((suffix) => subject(`*[p${suffix}`));
    const collections = AWKWARD.map((suffix) => collection(`*[c${suffix}`));
    for (const each of [...partitions, dropped, subject('x[')]) await each.write();
    for (const each of [...collections, emptied, collection('*')])
      await each.write([scored('a', 1)]);
    await dropped.write([], { drop: true });
    await emptied.empty();
    same(
      await listAll(other, prefix),
      [partitions, collections].map((all) => all.map(({ name }) => name).sort()),
    );
  },
};
