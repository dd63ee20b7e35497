import { createChat } from '@lobby-sdk/social';
import { memoryStore } from 'lobby-sdk';
import { faultyStore, manualClock } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';
import { HOUR, listen, MINUTE, world } from '../../../../test/speech-fixtures.js';

const on = (view, options) =>
  createChat({
    store: view,
    clock: view.clock,
    storeTiming: { clock: view.clock },
    onError() {},
    ...options,
  });

it.each([1, 2, 3, 4])(
  'delivers each message once, in one order, under faults (seed %i)',
  async (seed) => {
    const clock = manualClock();
    const faulty = faultyStore(memoryStore(), { seed, clock });
    const chats = [0, 1, 2].map(() => on(faulty.view(), { rateLimit: false, historySize: 1000 }));
    const insist = (call) => call().catch(() => insist(call));
    const heard = chats.map(() => []);
    const join = (n) =>
      insist(() =>
        chats[n].join('hall', `p${n}`, (message) => heard[n].push(message), {
          after: heard[n].at(-1)?.seq ?? 0,
          onEnd: () => join(n),
        }),
      );
    chats.forEach((_, n) => join(n));
    const acks = [];
    for (let step = 0; step < 120; step++) {
      const n = step % 3;
      const send = () => chats[n].send('hall', `p${n}`, `${step}`, { id: `${step}` });
      insist(send).then((ack) => acks.push(ack));
      await clock.advance(250);
    }
    faulty.stop();
    await clock.advance(3 * MINUTE);

    acks.sort((a, b) => a.seq - b.seq);
    expect(acks.map(({ seq }) => seq)).toEqual(Array.from({ length: 120 }, (_, n) => n + 1));
    expect(heard).toEqual([acks, acks, acks]);
    expect(Object.values(faulty.counts).filter(Boolean).length).toBeGreaterThan(2);
  },
);

it('frees the channels of a process that died', async () => {
  const { clock, store, stored, chat } = world();
  const view = faultyStore(store(), { seed: 1, clock, faults: [] }).view();
  const joined = listen(on(view), 'hall', 'ada');
  await clock.advance(1000);
  await joined;
  const survivor = chat();
  expect(await survivor.members('hall', 'bob')).toEqual(['ada']);
  view.crash();
  await clock.advance(2 * HOUR);
  expect(await stored()).toEqual({});
});

it('ends a listener rather than skip what its process missed', async () => {
  const { clock, store, chat } = world();
  const options = { historySize: 10, rateLimit: false };
  const view = faultyStore(store(), { seed: 1, clock, faults: [] }).view();
  const joined = listen(
    on({ ...store(), clock: view.clock, watch: () => () => {} }, options),
    'hall',
    'ada',
  );
  await clock.advance(0);
  const ada = await joined;
  const busy = chat(options);
  await listen(busy, 'hall', 'bob');
  view.pause(15 * MINUTE);
  for (let n = 0; n < 600; n++) await busy.send('hall', 'bob', `${n}`);
  await clock.advance(18 * MINUTE);
  expect([ada.heard, ada.ends]).toEqual([[], ['behind']]);
});
