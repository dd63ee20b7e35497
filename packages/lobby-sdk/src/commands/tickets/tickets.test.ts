import { skillWindow } from 'lobby-sdk';
import { expect, it } from 'vitest';
import {
  failure,
  heard,
  idsOf,
  inTurn,
  many,
  matchOf,
  onEachStore,
  players,
} from '../../../../../test/world.js';

onEachStore('races between two processes', (world) => {
  it('makes exactly 25 rooms of 100 simultaneous joins', async () => {
    const { open } = world();
    const lobbies = [open({ capacity: 4 }), open({ capacity: 4 })];
    await Promise.all(many(100).map((player, i) => lobbies[i % 2].join(player)));
    const { rooms } = await lobbies[0].status();
    expect(rooms.map((room) => room.players.length)).toEqual(Array(25).fill(4));
  });

  it('gives the last seat to one of 100 players', async () => {
    const { open } = world();
    const lobbies = [0, 1].map(() => open({ capacity: 2, rooms: [{ id: 'only' }], maxRooms: 1 }));
    await lobbies[0].join({ id: 'first' });
    const tries = await Promise.allSettled(
      many(100).map((player, i) => lobbies[i % 2].join(player, { roomId: 'only' })),
    );
    expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    expect(tries.filter(({ reason }) => reason?.code === 'ROOM_FULL')).toHaveLength(99);
  });

  it('gives one seat to a player who joins on both', async () => {
    const { open } = world();
    const lobbies = [open({ capacity: 2 }), open({ capacity: 2 })];
    const [first, second] = await Promise.all(lobbies.map((lobby) => lobby.join({ id: 'a' })));
    expect(second).toEqual(first);
    expect((await lobbies[1].status()).rooms).toMatchObject([
      { state: 'waiting', players: players('a') },
    ]);
  });

  it('never matches a player against themselves under a faulty strategy', async () => {
    const { open, errors } = world();
    const strategy = {
      name: 'twins',
      *search({ tickets: [ticket] }) {
        yield { tickets: [ticket, ticket] };
        yield { tickets: [ticket, { ...ticket, id: 'forged' }] };
      },
    };
    const lobbies = [open({ capacity: 2, strategy }), open({ capacity: 2, strategy })];
    await Promise.all(lobbies.map((lobby) => lobby.enqueue({ id: 'a' })));
    await lobbies[0].tick();
    expect(await lobbies[1].status()).toEqual({ rooms: [], waiting: 1 });
    expect(errors.map(({ code }) => code)).toEqual(['STRATEGY_FAILED', 'STRATEGY_FAILED']);
  });

  it('refuses a strategy’s match between tickets that share no region', async () => {
    const { open, errors } = world();
    const strategy = {
      name: 'anyone',
      *search({ tickets }) {
        yield { tickets };
      },
    };
    const lobby = open({ capacity: 2, strategy });
    for (const region of ['eu', 'us']) await lobby.enqueue({ id: region }, { regions: [region] });
    await lobby.tick();
    expect((await lobby.status()).waiting).toBe(2);
    expect(errors[0].message).toContain('share no region');
  });

  it('lets leave or the match win, and says which', async () => {
    const { open } = world();
    const [one, two] = [open({ capacity: 2 }), open({ capacity: 2 })];
    const winners = new Set();
    for (let round = 0; round < 30; round++) {
      const [early, late] = [`early${round}`, `late${round}`];
      await one.join({ id: early });
      await two.status();
      const filling = round % 2 ? two.join({ id: late }) : undefined;
      if (round % 4 === 1) await filling;
      const leaving = one.leave(early).catch((error) => error.code);
      if (round % 4 === 0) await leaving;
      const [answer] = await Promise.all([leaving, filling ?? two.join({ id: late })]);
      winners.add(answer);
      expect((await two.locate(early)).state).toBe(answer === true ? 'removed' : 'in-match');
      if (answer === true) await two.leave(late);
    }
    expect(winners).toEqual(new Set([true, 'MATCH_IN_PROGRESS']));
  });

  it('answers from the store, not from a stale copy', async () => {
    const { open } = world();
    const [deaf, busy] = [open({ capacity: 3, background: false }), open({ capacity: 3 })];
    await deaf.status();
    await busy.join({ id: 'a' });
    expect(await deaf.leave('a')).toBe(true);
    await deaf.join({ id: 'b' });
    await busy.leave('b');
    expect((await deaf.join(players('b', 'c'))).mode).toBe('default');
  });
});

onEachStore('tickets', (world) => {
  const full = { capacity: 1, maxRooms: 1 };

  it('refuses a repeat with another party or mode', async () => {
    const lobby = world().open({ modes: { a: { capacity: 4 }, b: { capacity: 4 } } });
    const seat = await lobby.join(players('x', 'y'), { mode: 'a' });
    expect(await lobby.join(players('y', 'x'), { mode: 'a' })).toEqual(seat);
    expect((await failure(lobby.join({ id: 'x' }, { mode: 'a' }))).code).toBe('ALREADY_JOINED');
    expect((await failure(lobby.join(players('x', 'y'), { mode: 'b' }))).code).toBe(
      'ALREADY_JOINED',
    );
  });

  it('leaves only the ticket that was meant', async () => {
    const lobby = world().open({ capacity: 2 });
    const { ticketId } = await lobby.join({ id: 'a' });
    expect(await lobby.leave('a', { ticketId: 'older' })).toBe(false);
    expect(await lobby.leave('a', { ticketId })).toBe(true);
  });

  it('expires in the queue and in a room that never starts, with an event', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 3, maxRooms: 1, ticketTtlMs: 10_000 });
    const removed = heard(lobby, 'ticket:removed');
    await lobby.join(players('a', 'b'));
    const waiting = failure(lobby.join(players('c', 'd'), { ttlMs: 5000 }));
    await clock.advance(10_000);
    expect((await waiting).code).toBe('TICKET_EXPIRED');
    expect(removed.map((ticket) => [idsOf(ticket), ticket.reason])).toEqual([
      [['c', 'd'], 'expired'],
      [['a', 'b'], 'expired'],
    ]);
    expect(await lobby.locate('a')).toEqual({ state: 'removed', reason: 'expired' });
    await clock.advance(600_000);
    expect(await lobby.locate('a')).toBeUndefined();
  });

  it('is renewed by a repeated enqueue, and keeps its age', async () => {
    const { open, clock } = world();
    const lobby = open(full);
    await lobby.join({ id: 'playing' });
    const ticket = await lobby.enqueue({ id: 'a' }, { ttlMs: 1000 });
    await clock.advance(900);
    const renewed = await lobby.enqueue({ id: 'a' }, { ttlMs: 1000 });
    expect(renewed).toEqual({ ...ticket, expiresAt: ticket.expiresAt + 900 });
    await clock.advance(900);
    expect((await lobby.locate('a')).state).toBe('queued');
  });

  it('rejects a pending join when the player leaves elsewhere, or its signal aborts', async () => {
    const { open, clock } = world();
    const [one, two] = [open(full), open(full)];
    await one.join({ id: 'playing' });
    const controller = new AbortController();
    const left = failure(one.join({ id: 'a' }));
    const aborted = failure(one.join({ id: 'b' }, { signal: controller.signal }));
    await clock.advance(0);
    await two.leave('a');
    controller.abort();
    expect([(await left).code, (await aborted).code]).toEqual(['TICKET_REMOVED', 'ABORTED']);
    expect((await failure(one.join({ id: 'c' }, { signal: controller.signal }))).code).toBe(
      'ABORTED',
    );
    expect((await two.status()).waiting).toBe(0);
  });

  it.each([0, 1])(
    'keeps a ticket that process %i resumed when the old join is aborted',
    async (at) => {
      const { open, clock } = world();
      const lobbies = [open(full), open(full)];
      await lobbies[0].join({ id: 'playing' });
      const controller = new AbortController();
      const old = failure(lobbies[0].join({ id: 'a' }, { signal: controller.signal }));
      await clock.advance(0);
      const resumed = lobbies[at].join({ id: 'a' });
      await clock.advance(0);
      controller.abort();
      expect((await old).code).toBe('ABORTED');
      await lobbies[at].abandon('playing');
      expect((await resumed).mode).toBe('default');
    },
  );

  it('leaves or abandons after a disconnect, unless the player joins again', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 3 });
    await inTurn(lobby.join, players('gone', 'back', 'stays', 'waits'));
    for (const id of ['gone', 'back', 'waits']) await lobby.disconnect(id, { graceMs: 1000 });
    expect(await lobby.disconnect('nobody')).toBe(false);
    await lobby.join({ id: 'back' });
    await clock.advance(1000);
    expect((await matchOf(lobby, 'back')).abandoned).toEqual(['gone']);
    expect(await lobby.locate('waits')).toEqual({ state: 'removed', reason: 'disconnected' });
  });

  it('does not match a disconnected player, who keeps their place', async () => {
    const lobby = world().open({ capacity: 2, strategy: skillWindow() });
    await inTurn(lobby.enqueue, players('a', 'b'));
    await lobby.disconnect('a');
    await lobby.tick();
    expect((await lobby.status()).waiting).toBe(2);
    await lobby.reconnect('a');
    await lobby.tick();
    expect((await lobby.status()).waiting).toBe(0);
  });

  it('takes any string as an id or a name', async () => {
    const { open } = world();
    const ids = [
      '',
      '__proto__',
      'constructor',
      'a:b{c}',
      '\n\t"\\',
      '\ud800',
      '\ud801',
      '🎮',
      '\0',
    ];
    const options = {
      name: `{}\ud800${Math.random()}`,
      modes: JSON.parse('{"__proto__":{"capacity":9}}'),
    };
    const lobby = open(options);
    await inTurn(
      lobby.join,
      ids.map((id) => ({ id, name: id, pings: { [id]: 1 } })),
    );
    const match = await matchOf(open(options), '');
    expect(idsOf(match)).toEqual(ids);
    expect(match.players.flatMap(({ pings }) => Object.keys(pings))).toEqual(ids);
    await lobby.finish(match.id, { ranks: Object.fromEntries(ids.map((id, i) => [id, i])) });
    expect((await open(options).getMatch(match.id)).result.ranks).toEqual([
      0, 1, 2, 3, 4, 5, 6, 7, 8,
    ]);
  });
});
