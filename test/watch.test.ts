import { createLobby, memoryStore } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { many, matchOf, onEachStore } from './world.js';

function open(options) {
  const lobby = createLobby(options);
  onTestFinished(() => lobby.close());
  return lobby;
}

function watch(lobby, playerId: string) {
  const seen = [];
  const stop = lobby.watch(playerId, (location) => seen.push(location));
  /** Waits until the listener has what `locate` answers, and gives that. */
  async function current() {
    const expected = await lobby.locate(playerId);
    await vi.waitFor(() => expect(seen.slice(-1)).toEqual([expected]), { interval: 2 });
    return expected;
  }
  return { seen, stop, current };
}

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

onEachStore('lobby.watch', (world) => {
  it('follows a player through changes made on another process, without repeats', async () => {
    const { open, clock } = world();
    const options = { capacity: 3, stages: [readyCheck()], historyMs: 5000 };
    const [lobby, other] = [open(options), open({ ...options, background: false })];
    const ada = watch(other, 'ada');
    expect(await ada.current()).toBeUndefined();

    const steps = [
      () => lobby.join({ id: 'ada' }),
      () => lobby.join({ id: 'bo' }),
      () => lobby.leave('bo'),
      () => lobby.disconnect('ada'),
      () => lobby.reconnect('ada'),
      () => lobby.join([{ id: 'bo' }]).then(() => lobby.join({ id: 'cy' })),
      ...['bo', 'ada', 'cy'].map((id) => () => lobby.act(id, { type: 'accept' })),
      () => lobby.abandon('cy'),
      async () => lobby.finish((await matchOf(lobby, 'ada')).id),
      () => clock.advance(6000),
    ];
    for (const step of steps) {
      const before = ada.seen.length;
      await step();
      await ada.current();
      expect(ada.seen.length).toBeGreaterThan(before);
    }
    expect(ada.seen.at(-1)).toBeUndefined();
    ada.seen.slice(1).forEach((location, at) => expect(location).not.toEqual(ada.seen[at]));
  });
});

describe('lobby.watch', () => {
  it('calls nothing after it is stopped', async () => {
    const lobby = open({ capacity: 2 });
    const [early, late] = [watch(lobby, 'ada'), watch(lobby, 'ada')];
    early.stop();
    await late.current();
    late.stop();
    await lobby.join({ id: 'ada' });
    await nextTurn();
    expect([early.seen, late.seen]).toEqual([[], [undefined]]);
  });

  it('refuses bad arguments, and reports a listener that throws', async () => {
    const lobby = open({ capacity: 2 });
    expect(() => lobby.watch(7, () => {})).toThrow(/playerId/);
    expect(() => lobby.watch('ada')).toThrow(/listener/);
    const codes = [];
    lobby.on('error', ({ code }) => codes.push(code));
    lobby.watch('ada', () => Promise.reject(new Error('oops')));
    await watch(lobby, 'ada').current();
    await vi.waitFor(() => expect(codes).toEqual(['LISTENER_FAILED']));
  });

  it('reads again for a plugin’s event that names the player, and works from setup', async () => {
    const seen = [];
    let mood = 'calm';
    let context;
    const plugin = {
      name: 'moods',
      setup(given) {
        context = given;
        given.lobby.watch('ada', (location) => seen.push(location?.plugins.moods));
        return { onLocate: (_tx, _id, location) => void (location.plugins = { moods: mood }) };
      },
    };
    const lobby = open({ capacity: 2, plugins: [plugin] });
    await lobby.join({ id: 'ada' });
    await vi.waitFor(() => expect(seen.at(-1)).toBe('calm'));
    mood = 'keen';
    await context.run((tx) => context.commands.emit(tx, 'moods:changed', { playerIds: ['ada'] }));
    await vi.waitFor(() => expect(seen.at(-1)).toBe('keen'));
  });

  it('waits out an outage, and shows the deadline that it moved', async () => {
    const [clock, inner] = [manualClock(), memoryStore()];
    let isDown = false;
    const unlessDown =
      (method) =>
      (...args) =>
        isDown ? Promise.reject(new Error('down')) : inner[method](...args);
    const store = { ...inner, read: unlessDown('read'), commit: unlessDown('commit') };
    // Without `waitFor`, since the clock must move on while the lobby waits for a dead store.
    const own = { now: clock.now, schedule: clock.schedule };
    const timing = { clock: own, storeTiming: { clock: own } };
    const lobby = open({ capacity: 2, stages: [readyCheck()], store, ...timing });
    lobby.on('error', () => {});
    await Promise.all([lobby.join({ id: 'ada' }), lobby.join({ id: 'bo' })]);
    const ada = watch(lobby, 'ada');
    const before = await ada.current();

    isDown = true;
    const bo = watch(lobby, 'bo');
    await clock.advance(12_000);
    expect(bo.seen).toEqual([]);
    isDown = false;
    await clock.advance(6000);
    await lobby.join({ id: 'cy' });
    expect((await ada.current()).stage.deadline).toBeGreaterThan(before.stage.deadline);
    await bo.current();
  });

  it('catches up after a resync', async () => {
    const inner = memoryStore();
    // This process is told of no commit, and finds the log trimmed.
    const store = {
      ...inner,
      watch: () => () => {},
      read: async (...args) => ({ ...(await inner.read(...args)), commits: undefined }),
    };
    const [lobby, deaf] = [open({ capacity: 2, store: inner }), open({ capacity: 2, store })];
    const ada = watch(deaf, 'ada');
    await ada.current();
    const resyncs = [];
    deaf.on('resync', (resync) => resyncs.push(resync));
    await lobby.join({ id: 'ada' });
    expect((await ada.current()).state).toBe('seated');
    expect(resyncs).not.toEqual([]);
  });

  it('gathers answers in a large room, but does not hold back the start', async () => {
    const clock = manualClock();
    const lobby = open({ capacity: 100, stages: [readyCheck()], clock, storeTiming: { clock } });
    const [last, ...others] = many(100);
    await Promise.all([last, ...others].map((player) => lobby.join(player)));
    const watches = [last, ...others].map(({ id }) => watch(lobby, id));
    await watches[0].current();
    for (const { id } of others) await lobby.act(id, { type: 'accept' });
    await clock.advance(250);
    expect((await watches[0].current()).stage.view.accepted).toBe(99);
    await lobby.act(last.id, { type: 'accept' });
    expect((await watches[0].current()).state).toBe('in-match');
    expect(watches.map(({ seen }) => seen.length)).toEqual(Array(100).fill(3));
  });
});
