import { createLobby, memoryStore } from 'lobby-sdk';
import { faultyStore, manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, vi } from 'vitest';

function twoProcesses(options = {}) {
  const clock = manualClock();
  const faulty = faultyStore(memoryStore(), { seed: 1, clock, faults: [] });
  const open = (extra = {}) => {
    const view = faulty.view();
    const storeTiming = { clock: view.clock };
    const lobby = createLobby({
      capacity: 2,
      store: view,
      clock: view.clock,
      storeTiming,
      ...extra,
    });
    lobby.on('error', () => {});
    return { view, lobby };
  };
  const settle = async (call) => (await Promise.all([call, clock.advance(50)]))[0];
  const pass = async (seconds) => {
    for (let i = 0; i < seconds * 4; i++) await clock.advance(250);
  };
  return { a: open(options), b: open(), settle, pass };
}

describe('connect', () => {
  it('removes a player after the grace time once their connection closes', async () => {
    const { a, settle, pass } = twoProcesses();
    const connection = await settle(a.lobby.connect('ada', { graceMs: 5000 }));
    await settle(a.lobby.join({ id: 'ada' }));
    await settle(connection.close());
    await pass(3);
    expect((await settle(a.lobby.locate('ada'))).state).toBe('seated');
    await pass(3);
    expect(await settle(a.lobby.locate('ada'))).toEqual({
      state: 'removed',
      reason: 'disconnected',
    });
  });

  it('removes the players of a process that was killed', async () => {
    const { a, b, settle, pass } = twoProcesses();
    await settle(a.lobby.connect('ada', { graceMs: 5000 }));
    await settle(a.lobby.join({ id: 'ada' }));
    await pass(15);
    expect((await settle(b.lobby.locate('ada'))).disconnectedUntil).toBeUndefined();
    a.view.crash();
    await pass(15);
    expect((await settle(b.lobby.locate('ada'))).state).toBe('removed');
  });

  it('tells any process whether a player is connected', async () => {
    const { a, b, settle, pass } = twoProcesses();
    const ids = ['ada', 'bob', 'cy'];
    const connected = () => settle(Promise.all(ids.map((id) => b.lobby.isConnected(id))));
    await settle(a.lobby.connect('ada'));
    const connection = await settle(a.lobby.connect('bob'));
    expect(await connected()).toEqual([true, true, false]);
    await settle(connection.close());
    expect(await connected()).toEqual([true, false, false]);
    a.view.crash();
    await pass(15);
    expect(await connected()).toEqual([false, false, false]);
  });

  it('ignores the late close of a connection that was replaced elsewhere', async () => {
    const { a, b, settle, pass } = twoProcesses();
    const onReplaced = vi.fn();
    const old = await settle(a.lobby.connect('ada', { graceMs: 0, onReplaced }));
    await settle(a.lobby.join({ id: 'ada' }));
    await settle(b.lobby.connect('ada'));
    await pass(2);
    await settle(old.close());
    expect(onReplaced).toHaveBeenCalledTimes(1);
    expect((await settle(b.lobby.locate('ada'))).state).toBe('seated');
  });

  it.each([true, false])(
    'keeps the players of a stalled process (background %s)',
    async (background) => {
      const { a, b, settle, pass } = twoProcesses({ background });
      await settle(a.lobby.connect('ada', { graceMs: 10_000 }));
      await settle(a.lobby.join({ id: 'ada' }));
      await pass(2);
      a.view.pause(9000);
      await pass(8);
      expect((await settle(b.lobby.locate('ada'))).disconnectedUntil).toBeDefined();
      await pass(20);
      const location = await settle(b.lobby.locate('ada'));
      expect([location.state, location.disconnectedUntil]).toEqual(['seated', undefined]);
    },
  );

  it('abandons a running match only when asked to', async () => {
    const lobby = createLobby({ capacity: 3 });
    const stays = await lobby.connect('ada', { graceMs: 0 });
    const goes = await lobby.connect('bo', { graceMs: 0, abandon: true });
    for (const id of ['ada', 'bo', 'cy']) await lobby.join({ id });
    await Promise.all([stays.close(), goes.close()]);
    expect((await lobby.locate('ada')).match.abandoned).toEqual(['bo']);
    await lobby.close();
  });
});
