import { LobbyError } from 'lobby-sdk';
import { expect, it, vi } from 'vitest';
import {
  failure,
  heard,
  inTurn,
  matchOf,
  onEachStore,
  players,
} from '../../../../../test/world.js';

onEachStore('plugin hooks', (world) => {
  it('admit enriches tickets in order, for each mode', async () => {
    const plugins = [
      {
        name: 'ratings',
        admit: async ({ modes }) => ({ byMode: modes.map((mode) => [{ rating: mode.length }]) }),
      },
      {
        name: 'names',
        admit: ({ players: [{ id }] }) => ({ players: [{ name: id.toUpperCase(), id: 'no' }] }),
      },
    ];
    const lobby = world().open({
      plugins,
      maxRooms: 1,
      modes: { a: { capacity: 1 }, bbb: { capacity: 1 } },
    });
    await inTurn((player) => lobby.join(player, { mode: ['a', 'bbb'] }), players('x', 'y'));
    expect((await lobby.status()).rooms.flatMap((room) => room.players)).toEqual([
      { id: 'x', name: 'X', rating: 1 },
      { id: 'y', name: 'Y', rating: 3 },
    ]);
  });

  it('admit refuses new tickets, but never a reconnect', async () => {
    const admit = vi.fn();
    const { open } = world();
    const options = { capacity: 2, plugins: [{ name: 'gate', admit }], background: false };
    const [one, two] = [open(options), open(options)];
    const seat = await one.join({ id: 'a' });
    admit.mockRejectedValue(new LobbyError('BANNED', 'no.'));
    expect(await two.join({ id: 'a' })).toEqual(seat);
    expect((await failure(two.join({ id: 'b' }))).code).toBe('BANNED');
    admit.mockRejectedValue(new Error('closed today'));
    expect((await failure(two.join({ id: 'b' }))).message).toMatch(
      /TICKET_REFUSED.*gate.*closed today/,
    );
    expect(await two.locate('b')).toBeUndefined();
  });

  it('does not let a leave overtake the join before it', async () => {
    const admit = () => new Promise((resolve) => setImmediate(resolve));
    const lobby = world().open({ capacity: 2, plugins: [{ name: 'slow', admit }] });
    const [, left] = await Promise.all([lobby.join({ id: 'a' }), lobby.leave('a')]);
    expect(left).toBe(true);
  });

  it('lets admit read the lobby, and seats nobody who aborted meanwhile', async () => {
    const controller = new AbortController();
    const admit = async ({ players: [{ id }] }) => void controller.abort(await lobby.locate(id));
    const lobby = world().open({ capacity: 1, plugins: [{ name: 'slow', admit }] });
    expect((await failure(lobby.join({ id: 'a' }, { signal: controller.signal }))).code).toBe(
      'ABORTED',
    );
    expect(await lobby.locate('a')).toBeUndefined();
  });

  it('onOutcome is repeated until it succeeds, and outlives its process', async () => {
    const { open, clock } = world();
    const broken = vi.fn().mockRejectedValue(new Error('database down'));
    const first = open({ capacity: 2, plugins: [{ name: 'stats', onOutcome: broken }] });
    await inTurn(first.join, players('a', 'b'));
    const { id } = await matchOf(first, 'a');
    await first.abandon('a');
    await clock.advance(1000);
    expect(broken).toHaveBeenCalledTimes(2);
    await first.close();

    await open({ capacity: 2 }).finish(id, { ranks: [2, 1] });
    const onOutcome = vi.fn();
    await open({ capacity: 2, plugins: [{ name: 'stats', onOutcome }] }).status();
    await clock.advance(10_000);
    expect(onOutcome.mock.calls.map(([{ type, playerIds }]) => [type, playerIds]).sort()).toEqual([
      ['abandon', ['a']],
      ['result', ['a', 'b']],
    ]);
  });

  it('every process hears the same events in order, whatever a listener does', async () => {
    const { open, errors } = world();
    const lobbies = [open({ capacity: 2 }), open({ capacity: 2 })];
    await Promise.all(lobbies.map((lobby) => lobby.status()));
    const stop = lobbies[0].on('ticket:seated', (ticket) => {
      ticket.players.length = 0;
      throw new Error('oops');
    });
    const [here, there] = lobbies.map((lobby) => heard(lobby, 'ticket:seated'));
    await Promise.all(players('a', 'b', 'c', 'd').map((player, i) => lobbies[i % 2].join(player)));
    await lobbies[0].status();
    stop();
    await lobbies[0].join({ id: 'e' });
    await lobbies[1].status();
    expect(here).toHaveLength(5);
    expect(there).toEqual(here);
    expect(errors.map(({ code }) => code)).toEqual(Array(4).fill('LISTENER_FAILED'));
  });
});
