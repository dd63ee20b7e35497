import { equal, ok } from 'node:assert/strict';
import type { Commit } from '@lobby-sdk/core';
import { essenceOf, put, times, type Bench, type Checks, type Subject } from './subject.js';
import { same } from './same.js';

/** Watches, and commits until that is heard, since a subscription may take a moment. */
async function watchUntilHeard(bench: Bench, partition: Subject, store = bench.other) {
  const heard: (Commit | undefined)[] = [];
  const stop = store.watch(partition.name, (commit) => heard.push(commit));
  // The first call may be about the subscription itself.
  while (heard.length < 2) {
    await partition.write([put('a', heard.length)], { events: ['e'] });
    await bench.tick('watch to call its listener after a commit');
  }
  return { heard, stop };
}

/** How a store orders writers, and tells of their commits. */
export const commitChecks: Checks = {
  async 'refuses a stale commit, changes nothing, and returns what was missed'({ subject, other }) {
    const partition = subject();
    await partition.write([put('a', 1)]);
    const stale = partition.draft([put('a', 'stale'), put('b', 'stale')]);
    await partition.write([put('a', 2)], { events: ['second'] });
    await partition.write([put('a', 3)]);
    for (const commit of [stale, { ...stale, changes: [], drop: true }]) {
      const { committed, head, commits = [] } = await partition.offer(commit, other);
      equal(committed, false, 'it took a commit whose parent is not the head');
      same(head && { ...head }, partition.head);
      partition.expectLog(commits, 1);
    }
    await partition.verify();
    await partition.verifyLog(0);
  },

  async 'compares the head’s id, not its sequence number'({ subject }) {
    const partition = subject();
    const orphan = partition.draft([put('a', 0)], { parent: 'gone' });
    equal((await partition.offer(orphan)).committed, false, 'it took a commit with no parent');
    await partition.verify();
    await partition.write();
    for (const parent of ['another', '']) {
      const { committed } = await partition.offer(partition.draft([put('a', 1)], { parent }));
      equal(committed, false, 'it took a commit whose parent is not the head');
    }
    await partition.verify();
  },

  async 'applies a commit that is sent twice only once'({ subject }) {
    const partition = subject();
    for (const value of [1, 2]) {
      const commit = await partition.write([put('a', value)]);
      const { committed, head } = await partition.store.commit(partition.name, commit);
      same({ committed, id: head?.id }, { committed: false, id: commit.head.id });
    }
    await partition.verifyLog(0);
  },

  async 'lets exactly one of many racing commits win'({ subject, other }) {
    const partition = subject();
    for (let round = 0; round < 10; round++) {
      const rivals = times(8, (index) => partition.draft([put(`${round}/${index}`, index)]));
      const results = await Promise.all(
        rivals.map((commit, index) => partition.offer(commit, index % 2 ? other : undefined)),
      );
      const winners = results.filter(({ committed }) => committed).length;
      equal(winners, 1, `${winners} commits with the same parent were taken`);
    }
    await partition.verify();
  },

  async 'reads the head at the same instant as the records or the log'({ subject, other }) {
    const partition = subject();
    let isWriting = true;
    const write = async (): Promise<void> => {
      for (let seq = 1; seq <= 60; seq++) await partition.write([put('a', seq), put('b', seq)]);
    };
    const read = async (): Promise<void> => {
      for (let turn = 0; isWriting && turn < 1000; turn++) {
        const { head, records = [] } = await other.read(partition.name, { kind: 'records' });
        const seq = head?.seq ?? 0;
        const isTorn = records.some(({ value }) => value !== seq);
        ok(!isTorn, 'a page has the records of one commit and the head of another');
        const log = await other.read(partition.name, { kind: 'log', afterSeq: seq });
        const last = log.commits?.at(-1)?.head.seq ?? seq;
        const headSeq = log.head?.seq ?? 0;
        ok(last <= headSeq && last > seq === headSeq > seq, 'the log and its head disagree');
      }
    };
    const outcomes = await Promise.allSettled([
      write().finally(() => (isWriting = false)),
      ...times(3, read),
    ]);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  },

  async 'goes on when a refused writer never returns'({ subject, tick }) {
    const partition = subject();
    const stale = partition.draft([], { writer: 'gone' });
    await partition.write([], { writer: 'here' });
    await partition.offer(stale);
    const commit = partition.draft([put('a', 1)], { writer: 'here' });
    for (
      let result;
      !(result = await partition.offer(commit)).committed;
      await tick('a turn to expire')
    ) {
      ok(Number.isInteger(result.ahead), 'it refused a fit commit without saying who is ahead');
    }
    await partition.verify();
  },

  async 'tells watchers on any handle of commits, and passes only true ones'(bench) {
    for (const suffix of ['other', 'same']) {
      const partition = bench.subject(suffix);
      const store = suffix === 'same' ? partition.store : bench.other;
      const { heard, stop } = await watchUntilHeard(bench, partition, store);
      await bench.subject(`${suffix} neighbour`).write();
      await bench.tick();
      stop();
      for (const commit of heard.filter((hint) => hint !== undefined)) {
        partition.expectLog([commit], commit.head.seq - 1);
      }
    }
  },

  async 'tells watchers of a drop, and never of a refused commit'(bench) {
    const partition = bench.subject();
    const { heard, stop } = await watchUntilHeard(bench, partition);
    const refused = partition.draft([], { parent: 'gone' });
    await partition.offer(refused);
    const before = heard.length;
    const drop = await partition.write([], { drop: true });
    const isNews = (hint: Commit | undefined): boolean => !hint || hint.head.id === drop.head.id;
    while (!heard.slice(before).some(isNews)) await bench.tick('watch to tell of the drop');
    stop();
    ok(!heard.some((hint) => hint?.head.id === refused.head.id), 'it announced a refused commit');
    const hint = heard.find((commit) => commit?.head.id === drop.head.id);
    if (hint) same([essenceOf(hint), hint.drop], [essenceOf(drop), true]);
  },

  async 'stops telling the watcher that stopped, and only that one'(bench) {
    const partition = bench.subject();
    const first = await watchUntilHeard(bench, partition);
    const second = await watchUntilHeard(bench, partition);
    first.stop();
    first.stop();
    const [firstCount, secondCount] = [first.heard.length, second.heard.length];
    await partition.write();
    while (second.heard.length === secondCount) await bench.tick('the other listener');
    second.stop();
    equal(first.heard.length, firstCount, 'it called a listener after it was stopped');
  },
};
