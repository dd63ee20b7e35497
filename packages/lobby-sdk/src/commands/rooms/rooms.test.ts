import fc from 'fast-check';
import { roleQueue, roundRobin, skillWindow } from 'lobby-sdk';
import { expect, it } from 'vitest';
import {
  failure,
  heard,
  idsOf,
  inTurn,
  many,
  matchOf,
  memoryWorld,
  onEachStore,
  players,
} from '../../../../../test/world.js';

const roomIds = (seats) => seats.map((seat) => seat.roomId);

onEachStore('filling rooms', (world) => {
  it('fills permanent rooms by priority, then dynamic ones, and reclaims those', async () => {
    const lobby = world().open({
      capacity: 2,
      rooms: [
        { id: 'late', priority: 5 },
        { id: 'early', priority: 1 },
      ],
      roomTemplate: { capacity: 3, data: { map: 'dunes' } },
    });
    const created = heard(lobby, 'room:created');
    const destroyed = heard(lobby, 'room:destroyed');
    const seats = await inTurn(lobby.join, many(7));
    expect(created).toMatchObject([{ kind: 'dynamic', capacity: 3, data: { map: 'dunes' } }]);
    const extra = created[0].id;
    expect(roomIds(seats)).toEqual(['early', 'early', 'late', 'late', extra, extra, extra]);

    for (const room of (await lobby.status()).rooms) await lobby.finish(room.matchId);
    expect(destroyed.map((room) => room.id)).toEqual([extra]);
    expect((await lobby.status()).rooms).toMatchObject([
      { id: 'early', state: 'waiting', players: [] },
      { id: 'late', state: 'waiting', players: [] },
    ]);
  });

  it('destroys a dynamic room when its last waiting player leaves', async () => {
    const lobby = world().open({ capacity: 3 });
    await inTurn(lobby.join, players('a', 'b'));
    expect(await inTurn(lobby.leave, ['a', 'a', 'b'])).toEqual([true, false, true]);
    expect(await lobby.status()).toEqual({ rooms: [], waiting: 0 });
  });

  it('queues past maxRooms in order of arrival', async () => {
    const lobby = world().open({ capacity: 2, maxRooms: 1 });
    await inTurn(lobby.enqueue, many(5));
    expect((await lobby.status()).waiting).toBe(3);
    await lobby.finish((await matchOf(lobby, 'p0')).id);
    expect(idsOf(await matchOf(lobby, 'p2'))).toEqual(['p2', 'p3']);
    expect((await lobby.locate('p4')).state).toBe('queued');
  });

  it('lets solos pass a party that does not fit, and gives the party the next room', async () => {
    const lobby = world().open({ capacity: 4, maxRooms: 1 });
    await inTurn(lobby.join, players('a', 'b'));
    const party = lobby.join(players('x', 'y', 'z'));
    await inTurn(lobby.join, players('c', 'd'));
    await inTurn(lobby.enqueue, many(6));
    await lobby.finish((await matchOf(lobby, 'a')).id);
    await party;
    expect(idsOf(await matchOf(lobby, 'x'))).toEqual(['x', 'y', 'z', 'p0']);
  });

  it('keeps the order of a long queue when many rooms come free at once', async () => {
    const { open, clock } = world();
    const small = open({ capacity: 2, maxRooms: 1 });
    await Promise.all(many(1302).map((player) => small.enqueue(player)));
    await small.close();
    const large = open({ capacity: 2, maxRooms: 651 });
    await large.enqueue({ id: 'late' });
    await clock.advance(0);
    expect((await large.locate('p1301')).state).toBe('in-match');
    expect((await large.locate('late')).state).toBe('queued');
  });

  it('starts short once the first player has waited startAfterMs', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 4, minPlayers: 2, startAfterMs: 5000 });
    await inTurn(lobby.join, players('a', 'b'));
    await clock.advance(4999);
    expect((await lobby.locate('a')).state).toBe('seated');
    await clock.advance(1);
    expect(idsOf(await matchOf(lobby, 'a'))).toEqual(['a', 'b']);

    await lobby.join({ id: 'c' });
    await clock.advance(60_000);
    expect((await lobby.locate('c')).state).toBe('seated');
    await lobby.join({ id: 'd' });
    expect((await lobby.locate('c')).state).toBe('in-match');
  });

  it('fills a freed room from the queue before it thinks of starting short', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 4, maxRooms: 1, minPlayers: 2, startAfterMs: 1000 });
    const started = heard(lobby, 'match:started');
    await inTurn(lobby.enqueue, many(11));
    await clock.advance(5000);
    for (const id of ['p0', 'p4']) await lobby.finish((await matchOf(lobby, id)).id);
    await clock.advance(0);
    expect(started.map((match) => match.players.length)).toEqual([4, 4, 3]);
  });

  it('shares a scarce room between full parties and searched tickets, by age', async () => {
    const lobby = world().open({ capacity: 2, maxRooms: 1, strategy: skillWindow() });
    const started = heard(lobby, 'match:started');
    const odd = { id: 'odd', rating: 9000 };
    await inTurn(lobby.enqueue, [
      players('a', 'b'),
      odd,
      ...players('s', 't'),
      players('c', 'd'),
      ...players('u', 'v'),
    ]);
    for (let round = 0; round < 3; round++) {
      await lobby.finish(started.at(-1).id);
      await lobby.tick();
    }
    expect(started.map((match) => idsOf(match).sort().join(''))).toEqual(['ab', 'st', 'cd', 'uv']);
  });

  it('searches a ticket’s favourite mode first, and its next in the same tick', async () => {
    const lobby = world().open({ capacity: 2, strategy: skillWindow(), modes: { a: {}, b: {} } });
    await inTurn((player) => lobby.enqueue(player, { mode: ['b', 'a'] }), many(3));
    await lobby.enqueue({ id: 'only-a' }, { mode: 'a' });
    await lobby.tick();
    expect((await lobby.status()).rooms.map((room) => [room.mode, room.players.length])).toEqual([
      ['b', 2],
      ['a', 2],
    ]);
  });

  it('does not start short with everyone on one team', async () => {
    const { open, clock, errors } = world();
    const modes = { placed: {}, searched: { strategy: skillWindow() } };
    const lobby = open({ capacity: 5, teams: [1, 4], minPlayers: 3, startAfterMs: 1000, modes });
    const started = heard(lobby, 'match:started');
    for (const mode of Object.keys(modes)) {
      await inTurn((duo) => lobby.enqueue(duo, { mode }), [many(2, mode), many(2, `${mode}-too`)]);
    }
    await clock.advance(5000);
    expect([started, errors]).toEqual([[], []]);
  });

  it('honours avoid lists and cross-play opt-outs when filling rooms', async () => {
    const lobby = world().open({ capacity: 4 });
    const who = [
      { id: 'a', avoid: ['b'] },
      { id: 'b' },
      { id: 'c', platform: 'pc', crossPlay: false },
      { id: 'd' },
    ];
    await inTurn(lobby.join, who);
    expect((await lobby.status()).rooms.map(idsOf)).toEqual([['a', 'd'], ['b'], ['c']]);
  });

  it.each([roundRobin(), skillWindow()])(
    'refuses a party that clashes with itself under $name',
    async (strategy) => {
      const lobby = world().open({ capacity: 4, strategy });
      const refusal = async (...party) => (await failure(lobby.enqueue(party))).message;
      expect(await refusal({ id: 'a' }, { id: 'b', avoid: ['a'] })).toMatch(
        /"a" is on the avoid list/,
      );
      const pad = { id: 'b', platform: 'pad', crossPlay: false };
      expect(await refusal({ id: 'a', platform: 'pc' }, pad)).toMatch(/cross-play off/);
      await lobby.enqueue([{ id: 'a', platform: 'pad', avoid: ['a'] }, pad]);
    },
  );

  it('fills a room only with tickets that share a region, and plays there', async () => {
    const lobby = world().open({ capacity: 3, backfill: true });
    const join = async (id, regions) => (await lobby.join({ id }, { regions })).roomId;
    const first = await join('a', ['us', 'eu']);
    const second = await join('b', ['asia']);
    expect(second).not.toBe(first);
    expect([await join('c', ['eu', 'asia']), await join('d')]).toEqual([first, first]);
    expect((await matchOf(lobby, 'a')).region).toBe('eu');
    await lobby.abandon('d');
    expect([await join('e', ['us', 'asia']), await join('f', ['eu'])]).toEqual([second, first]);
  });

  it('gives roles and fair teams to a party that fills a role queue’s room', async () => {
    const lobby = world().open({
      capacity: 4,
      teams: 2,
      strategy: roleQueue({ tank: 1, damage: 1 }),
    });
    await lobby.join(
      ['tank', 'tank', 'damage', 'damage'].map((role, i) => ({ id: `p${i}`, roles: [role] })),
    );
    const { teams, roles } = await matchOf(lobby, 'p0');
    for (const team of teams)
      expect(team.map(({ id }) => roles[id]).sort()).toEqual(['damage', 'tank']);
  });

  it('passes over a disconnected ticket, which is first again when it returns', async () => {
    const lobby = world().open({ capacity: 1, maxRooms: 1 });
    await inTurn(lobby.enqueue, many(4));
    await lobby.disconnect('p1');
    await lobby.abandon('p0');
    await lobby.reconnect('p1');
    await lobby.abandon('p2');
    expect((await lobby.status()).rooms.map(idsOf)).toEqual([['p1']]);
  });

  it('puts a duo on one team, whoever came first', async () => {
    const lobby = world().open({ capacity: 4, teams: 2 });
    await inTurn(lobby.join, [{ id: 'a' }, { id: 'b' }, players('x', 'y')]);
    const { teams, parties } = await matchOf(lobby, 'a');
    expect(teams).toEqual([players('x', 'y'), players('a', 'b')]);
    expect(parties).toEqual([['x', 'y']]);
  });

  it('does not seat three duos in 3v3', async () => {
    const lobby = world().open({ capacity: 6, teams: 2 });
    const seats = await inTurn(lobby.join, [
      players('a', 'b'),
      players('c', 'd'),
      players('e', 'f'),
    ]);
    expect(new Set(roomIds(seats)).size).toBe(2);
  });

  it('starts a party as large as the room at once, unrated, and refuses a larger one', async () => {
    const lobby = world().open({ capacity: 4, teams: 2 });
    await lobby.join({ id: 'solo' });
    await lobby.join(many(4));
    expect(await matchOf(lobby, 'p0')).toMatchObject({
      rated: false,
      teams: [{ length: 2 }, { length: 2 }],
    });
    for (const size of [3, 5])
      expect((await failure(lobby.join(many(size, 'q')))).code).toBe('PARTY_TOO_LARGE');
  });

  it('gives a ticket with several modes the first seat on offer', async () => {
    const lobby = world().open({
      maxRooms: 1,
      modes: { duel: { capacity: 2 }, trio: { capacity: 3 } },
    });
    const both = (player) => lobby.join(player, { mode: ['duel', 'trio'] });
    const seats = await inTurn(both, many(5));
    expect(seats.map((seat) => seat.mode)).toEqual(['duel', 'duel', 'trio', 'trio', 'trio']);
    const waiting = both({ id: 'last' });
    await lobby.finish((await matchOf(lobby, 'p4')).id);
    expect((await waiting).mode).toBe('trio');
    expect((await lobby.status()).waiting).toBe(0);
  });

  it('deals tickets round-robin across two processes', async () => {
    const { open } = world();
    const options = {
      capacity: 3,
      rooms: [{ id: 'a' }, { id: 'b' }, { id: 'c' }],
      strategy: roundRobin(),
    };
    const lobbies = [open(options), open(options)];
    let turn = 0;
    const seats = await inTurn((player) => lobbies[turn++ % 2].join(player), many(10));
    expect(roomIds(seats).slice(0, 9).join('')).toBe('abcabcabc');
    expect((await lobbies[0].locate('p9')).room.kind).toBe('dynamic');
  });
});

onEachStore('drop-in rooms', (world) => {
  it('fill while running, outlive matchTtlMs, and end when empty', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 3, rooms: 2, dropIn: true, matchTtlMs: 1000 });
    const started = heard(lobby, 'match:started');
    const finished = heard(lobby, 'match:finished');
    await inTurn(lobby.join, players('a', 'b', 'c', 'd'));
    expect(started).toMatchObject([{ rated: false }, { rated: false }]);
    await lobby.leave('a');
    expect((await lobby.join({ id: 'a' })).roomId).toBe('default-1');

    await clock.advance(3 * 24 * 3_600_000);
    expect(idsOf(await matchOf(lobby, 'b'))).toEqual(['b', 'c', 'a']);
    await lobby.abandon('d');
    expect(finished).toMatchObject([{ id: started[1].id, rated: false }]);
  });

  it('hold seats for a party that solos keep passing', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 3, maxRooms: 1, dropIn: true });
    await inTurn(lobby.join, players('a', 'b', 'c'));
    await lobby.enqueue(players('x', 'y'));
    await lobby.leave('a');
    await lobby.join({ id: 'early' });
    await clock.advance(20_000);
    await lobby.leave('b');
    await lobby.enqueue({ id: 'late' });
    await lobby.leave('c');
    expect(idsOf(await matchOf(lobby, 'x'))).toEqual(['early', 'x', 'y']);
    expect((await lobby.locate('late')).state).toBe('queued');
  });
});

onEachStore('chosen rooms', (world) => {
  it('admits to a private room by code alone', async () => {
    const { open } = world();
    const [host, other] = [open({ capacity: 3 }), open({ capacity: 3 })];
    const room = await host.createRoom({ private: true });
    expect((await other.join({ id: 'stranger' })).roomId).not.toBe(room.id);
    expect((await other.listRooms()).rooms.map(({ id }) => id)).not.toContain(room.id);
    expect((await failure(other.join({ id: 'a' }, { roomId: room.id }))).code).toBe(
      'ROOM_NOT_FOUND',
    );
    expect((await failure(other.join({ id: 'a' }, { code: 'WRONG' }))).code).toBe('ROOM_NOT_FOUND');

    await other.join(players('a', 'b'), { code: ` ${room.code.toLowerCase()}` });
    const matchId = await host.startRoom(room.id);
    expect(await host.getMatch(matchId)).toMatchObject({
      rated: false,
      players: players('a', 'b'),
    });
    expect((await failure(other.join({ id: 'c' }, { code: room.code }))).code).toBe('ROOM_FULL');
  });

  it('lists a public hosted room, but seats there only those who choose it', async () => {
    const lobby = world().open({ capacity: 2 });
    const room = await lobby.createRoom({ name: 'all welcome' });
    expect((await lobby.listRooms()).rooms).toEqual([room]);
    expect((await lobby.join({ id: 'a' })).roomId).not.toBe(room.id);
    expect((await lobby.join({ id: 'b' }, { roomId: room.id })).roomId).toBe(room.id);
  });

  it('closes a hosted room that has not started, which frees its place', async () => {
    const lobby = world().open({ capacity: 2, maxRooms: 1 });
    const { id, code } = await lobby.createRoom({ private: true });
    await lobby.join({ id: 'host' }, { code });
    await inTurn(lobby.enqueue, many(2));
    expect([await lobby.closeRoom(id), await lobby.closeRoom(id)]).toEqual([true, false]);
    expect(await lobby.locate('host')).toMatchObject({ state: 'removed', reason: 'cancelled' });
    const match = await matchOf(lobby, 'p0');
    expect(await lobby.closeRoom(match.roomId)).toBe(false);

    await lobby.finish(match.id);
    const { id: roomId } = await lobby.createRoom();
    await lobby.join(many(2), { roomId });
    expect((await failure(lobby.closeRoom(roomId))).code).toBe('MATCH_IN_PROGRESS');
  });

  it('reclaims a room that nobody came to', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 2, ticketTtlMs: 1000 });
    await lobby.createRoom({ private: true });
    await clock.advance(1000);
    expect((await lobby.status()).rooms).toEqual([]);
  });

  it('lists open rooms by filter and page, and joins one by id', async () => {
    const rooms = many(9, 'r').map(({ id }, i) => ({ id, data: { map: i % 2 ? 'ice' : 'lava' } }));
    const lobby = world().open({ capacity: 2, rooms });
    await lobby.join(players('a', 'b'), { roomId: 'r2' });
    await lobby.join({ id: 'c' }, { roomId: 'r4' });
    const first = await lobby.listRooms({ where: { map: 'lava' }, limit: 2 });
    const second = await lobby.listRooms({
      where: { map: 'lava' },
      limit: 2,
      cursor: first.cursor,
    });
    expect([...first.rooms, ...second.rooms].map(({ id }) => id)).toEqual(['r0', 'r4', 'r6', 'r8']);
    expect(second.cursor).toBeUndefined();
    expect((await lobby.listRooms({ partySize: 2 })).rooms).toHaveLength(7);
  });
});

it('shows a search each queued ticket once and in order, through renewals and conflicts', async () => {
  const steps = fc.array(
    fc.tuple(fc.nat(9), fc.nat(1), fc.constantFrom('enqueue', 'enqueue', 'leave'), fc.nat(3)),
    { maxLength: 60 },
  );
  const property = fc.asyncProperty(steps, async (script) => {
    const { open } = memoryWorld();
    let shown = [];
    const strategy = {
      name: 'watcher',
      *search({ tickets }) {
        shown = tickets;
        yield;
      },
    };
    const lobbies = [0, 1].map(() => open({ capacity: 2, strategy }));
    await Promise.all(
      script.map(([n, process, call, priority]) =>
        call === 'leave'
          ? lobbies[process].leave(`${n}`)
          : lobbies[process].enqueue({ id: `${n}` }, { priority }),
      ),
    );
    for (const lobby of lobbies) {
      await lobby.tick();
      const { waiting } = await lobby.status();
      expect([shown.length, new Set(shown.flatMap(idsOf)).size]).toEqual([waiting, waiting]);
      const priorities = shown.map((ticket) => ticket.priority);
      expect(priorities).toEqual(priorities.toSorted((a, b) => b - a));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
