import { createLobby, limits, LobbyError, memoryStore, publicView } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';
import { failure, inTurn, many, matchOf, memoryWorld, players } from '../../../../test/world.js';

describe('bad input', () => {
  it.each([
    [undefined, 'options'],
    [{}, 'options.capacity'],
    [{ capacity: 0 }, 'options.capacity'],
    [{ capacity: limits.capacity + 1 }, 'options.capacity'],
    [{ capacity: 4, maxRoom: 2 }, 'maxRoom'],
    [{ capacity: 4, teams: 3 }, 'options.teams'],
    [{ capacity: 4, teams: [1, 2] }, 'options.teams'],
    [{ capacity: 4, minPlayers: 5 }, 'options.minPlayers'],
    [{ capacity: 4, startAfterMs: 5 }, 'minPlayers'],
    [{ capacity: 4, rooms: 3, maxRooms: 2 }, 'options.maxRooms'],
    [{ capacity: 4, rooms: [{ id: 'a' }, { id: 'a' }] }, 'options.rooms'],
    [{ capacity: 4, rooms: [{ prio: 1 }] }, 'prio'],
    [{ capacity: 4, store: memoryStore }, 'options.store'],
    [{ capacity: 4, strategy: () => {} }, 'options.strategy'],
    [{ capacity: 4, strategy: 'skillWindow' }, 'options.strategy'],
    [{ capacity: 4, strategy: { name: 'rule', window: () => 1 } }, 'allOf()'],
    [{ capacity: 4, plugins: [{ name: 'a', admitt() {} }] }, 'options.plugins[0]'],
    [{ modes: { duel: { capacity: 2, team: 2 } } }, 'options.modes.duel'],
    [{ modes: {} }, 'options.modes'],
  ])('names what is wrong with the options %j', (options, field) => {
    expect(() => createLobby(options)).toThrow(
      expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringContaining(field) }),
    );
  });

  const circular = {};
  circular.self = circular;
  it.each([
    ['no player', (lobby) => lobby.join(), 'player'],
    ['no id', (lobby) => lobby.join({ name: 'a' }), 'player.id'],
    ['a long id', (lobby) => lobby.join({ id: 'a'.repeat(limits.idLength + 1) }), 'player.id'],
    ['a NaN rating', (lobby) => lobby.join({ id: 'a', rating: NaN }), 'player.rating'],
    ['a misspelt field', (lobby) => lobby.join({ id: 'a', ratng: 1 }), 'ratng'],
    ['a bad ping', (lobby) => lobby.join({ id: 'a', pings: { eu: -1 } }), 'player.pings.eu'],
    ['huge data', (lobby) => lobby.join({ id: 'a', data: Array(1e6).fill(1) }), 'player.data'],
    ['circular data', (lobby) => lobby.join({ id: 'a', data: circular }), 'player.data'],
    ['a Date in data', (lobby) => lobby.join({ id: 'a', data: { at: new Date() } }), 'Date'],
    [
      'a huge list',
      (lobby) => lobby.join({ id: 'a', avoid: Array(1e6).fill('b') }),
      'player.avoid',
    ],
    ['an empty party', (lobby) => lobby.join([]), 'party'],
    ['a player twice', (lobby) => lobby.join(players('a', 'a')), 'party[1].id'],
    ['an unknown mode', (lobby) => lobby.join({ id: 'a' }, { mode: 'nope' }), '"nope"'],
    ['a misspelt option', (lobby) => lobby.enqueue({ id: 'a' }, { ttl: 1 }), 'ttl'],
    ['a numeric id', (lobby) => lobby.leave(7), 'playerId'],
    ['a NaN rank', (lobby) => lobby.finish('m', { ranks: [NaN] }), 'result.ranks'],
    ['a misspelt result', (lobby) => lobby.finish('m', { rank: [1] }), 'rank'],
    ['a forged cursor', (lobby) => lobby.listRooms({ cursor: 'x' }), 'query.cursor'],
  ])('rejects %s, and changes nothing', async (_what, call, field) => {
    const lobby = memoryWorld().open({ capacity: 4 });
    const error = await failure(call(lobby));
    expect(error).toBeInstanceOf(LobbyError);
    expect(error.message).toContain(field);
    expect(await lobby.status()).toEqual({ rooms: [], waiting: 0 });
  });

  it('refuses an unknown event', () => {
    expect(() =>
      memoryWorld()
        .open({ capacity: 1 })
        .on('match:start', () => {}),
    ).toThrow('match:started');
  });

  it('refuses past its limits on waiting tickets and pending calls', async () => {
    const lobby = memoryWorld().open({
      capacity: 1,
      maxRooms: 1,
      maxWaiting: 2,
      maxPendingCalls: 5,
    });
    await lobby.status();
    const results = await Promise.all(
      many(7).map((player) =>
        lobby.enqueue(player).then(
          () => 'ok',
          (e) => e.code,
        ),
      ),
    );
    expect(results).toEqual([
      'ok',
      'ok',
      'ok',
      'QUEUE_FULL',
      'QUEUE_FULL',
      'OVERLOADED',
      'OVERLOADED',
    ]);
  });
});

describe('isolation', () => {
  it('is not changed through objects passed in or handed out', async () => {
    const rooms = [{ id: 'r', data: { map: 'ice' } }];
    const lobby = memoryWorld().open({
      capacity: 1,
      rooms,
      onMatch: (match) => void match.players[0].data.bag.pop(),
    });
    const player = { id: 'a', pings: { eu: 1 }, data: { bag: [1] } };
    const original = structuredClone(player);
    const joining = lobby.join(player);
    player.data.bag.push(2);
    player.pings.eu = rooms[0].data.map = 9;
    await joining;
    const [room] = (await lobby.status()).rooms;
    room.players[0].data.bag.push(3);
    room.data.map = 'lava';
    expect((await lobby.status()).rooms).toMatchObject([
      { players: [original], data: { map: 'ice' } },
    ]);
  });

  it('is not changed by a strategy that writes to what it is shown', async () => {
    const { open, errors } = memoryWorld();
    const strategy = { name: 'rude', place: (ticket) => void (ticket.players[0].id = 'b') };
    const lobby = open({ capacity: 2, strategy });
    expect((await lobby.enqueue({ id: 'a' })).players).toEqual(players('a'));
    expect((await lobby.locate('a')).state).toBe('queued');
    expect(errors[0].code).toBe('STRATEGY_FAILED');
  });

  it('repeats a run exactly, given a clock and a random', async () => {
    async function run() {
      let state = 1;
      const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
      const lobby = createLobby({ capacity: 2, clock: manualClock(), random });
      const seats = await inTurn(lobby.join, many(4));
      return [seats, await matchOf(lobby, 'p3'), await lobby.createRoom({ private: true })];
    }
    expect(await run()).toEqual(await run());
  });

  it('keeps ids apart on processes that were given the same seed', async () => {
    const { open } = memoryWorld();
    const lobbies = [0, 1].map(() => open({ capacity: 1, random: () => 0.5 }));
    await Promise.all(many(6).map((player, i) => lobbies[i % 2].join(player)));
    expect((await lobbies[0].status()).rooms).toHaveLength(6);
  });

  it('shows a client only what is on the allow-list', async () => {
    const { open, clock } = memoryWorld();
    const lobby = open({ capacity: 2, onMatch: () => 'secret-address' });
    const { code } = await lobby.createRoom({ private: true });
    const hidden = { rating: 1234, pings: { eu: 9 }, avoid: ['z'], data: { ip: 'x' } };
    await inTurn((id) => lobby.join({ id, name: id, ...hidden }, { code }), ['a', 'b']);
    await clock.advance(0);
    const location = await lobby.locate('a');
    const own = JSON.stringify(publicView(location, 'a'));
    expect(own).not.toMatch(/"(rating|pings|avoid|data|seed|quality)"/);
    expect(own).toContain('secret-address');
    const strangers = JSON.stringify([publicView(location.match, 'z'), publicView(location.room)]);
    expect(strangers).not.toMatch(new RegExp(`secret-address|${code}`));
  });
});
