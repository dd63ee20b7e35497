import { LobbyError, roleQueue, skillWindow } from 'lobby-sdk';
import { describe, expect, it, vi } from 'vitest';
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
} from '../../../../test/world.js';

/** A process's own line to a store, which a test can cut, mend or make lose replies. */
function line(store) {
  const state = { cut: false, losesReplies: 0 };
  const refuse = () => Promise.reject(new Error('cut off'));
  return Object.assign(state, {
    ...Object.fromEntries(
      ['read', 'select', 'write', 'list'].map((method) => [
        method,
        (...args) => (state.cut ? refuse() : store[method](...args)),
      ]),
    ),
    async commit(...args) {
      if (state.cut) return refuse();
      const result = await store.commit(...args);
      return state.losesReplies-- > 0 ? refuse() : result;
    },
    watch: (name, listener) => store.watch(name, (...news) => state.cut || listener(...news)),
    close: async () => {},
  });
}
const impatient = { storeTiming: { timeoutMs: 200, pollMs: 50 } };

onEachStore('processes that come and go', (world) => {
  const ranked = { capacity: 2, strategy: skillWindow() };

  it('loses nothing in a restart', async () => {
    const { open } = world();
    const options = { capacity: 2, rooms: 1, maxRooms: 2 };
    const before = open(options);
    await inTurn(before.enqueue, many(6));
    const status = await before.status();
    await before.close();
    expect((await failure(before.status())).code).toBe('CLOSED');

    const after = open(options);
    expect(await after.status()).toEqual(status);
    await after.finish(status.rooms[0].matchId);
    expect(idsOf(await matchOf(after, 'p4'))).toEqual(['p4', 'p5']);
  });

  it('takes over the onMatch and the search of a process that died', async () => {
    const { open, clock, connect } = world();
    const store = line(connect());
    const dying = open({ ...ranked, ...impatient, store, onMatch: () => new Promise(() => {}) });
    await inTurn(dying.enqueue, [...players('a', 'b'), { id: 'c', rating: 9000 }]);
    await clock.advance(500);
    store.cut = true;

    const heir = open({ ...ranked, onMatch: () => 'launched' });
    await heir.enqueue({ id: 'd', rating: 9000 });
    await clock.advance(5000);
    expect((await matchOf(heir, 'a')).connection).toBe('launched');
    expect(idsOf(await matchOf(heir, 'c')).sort()).toEqual(['c', 'd']);
  });

  it('keeps the place of a join whose process died, for the reconnect window', async () => {
    const { open, clock, connect } = world();
    const store = line(connect());
    const dying = open({ ...ranked, ...impatient, store });
    for (const player of [
      { id: 'back', rating: 0 },
      { id: 'lost', rating: 5000 },
    ])
      dying.join(player).catch(() => {});
    const { ticket } = await dying.locate('back');
    const heir = open(ranked);
    const removed = heard(heir, 'ticket:removed');
    await heir.status();
    store.cut = true;
    await clock.advance(5000);

    await inTurn(heir.enqueue, [
      { id: 'x', rating: 0 },
      { id: 'y', rating: 5000 },
    ]);
    await clock.advance(5000);
    expect((await heir.status()).waiting).toBe(4);
    const resumed = heir.join({ id: 'back', rating: 0 });
    await clock.advance(30_000);
    expect((await resumed).ticketId).toBe(ticket.id);
    expect(removed).toMatchObject([{ players: [{ id: 'lost' }], reason: 'process-lost' }]);
  });

  it('takes back the joins that were repeated on processes which then died together', async () => {
    const { open, clock, connect } = world();
    const who = [
      { id: 'a', rating: 0 },
      { id: 'b', rating: 150 },
    ];
    const first = open(ranked);
    const seats = Promise.all(who.map((player) => first.join(player)));
    await first.status();
    const lines = who.map(() => line(connect()));
    for (const [at, store] of lines.entries()) {
      const dying = open({ ...ranked, ...impatient, store });
      dying.join(who[at]).catch(() => {});
      await dying.status();
    }
    for (const store of lines) store.cut = true;
    await first.status();
    await clock.advance(40_000);
    const [a, b] = await seats;
    expect(a.roomId).toBe(b.roomId);
  });

  it('resumes the joins of a process that only stalled', async () => {
    const { open, clock, connect } = world();
    const store = line(connect());
    const [stalling, other] = [open({ ...ranked, ...impatient, store }), open(ranked)];
    const joining = stalling.join({ id: 'a' });
    await clock.advance(0);
    await other.status();
    store.cut = true;
    await clock.advance(10_000);
    await other.enqueue({ id: 'b' });
    store.cut = false;
    await stalling.tick();
    await other.tick();
    expect((await joining).roomId).toBe((await other.locate('b')).room.id);
  });

  it('hands everything on when it closes', async () => {
    const { open, clock } = world();
    const closing = open(ranked);
    await closing.join(players('seated', 'too'));
    const waiting = failure(closing.join({ id: 'a' }));
    await closing.close();
    expect((await waiting).code).toBe('CLOSED');

    const other = open(ranked);
    expect((await other.locate('seated')).state).toBe('in-match');
    const joins = Promise.all([other.join({ id: 'a' }), other.join({ id: 'b' })]);
    await clock.advance(250);
    expect(await joins).toHaveLength(2);
  });

  it('applies a commit once when its reply is lost', async () => {
    const { open, connect } = world();
    const store = line(connect());
    const lobby = open({ capacity: 3, store });
    await inTurn(lobby.join, players('a', 'b'));
    store.losesReplies = 2;
    expect(await lobby.leave('a')).toBe(true);
    expect((await lobby.status()).rooms.map(idsOf)).toEqual([['b']]);
  });

  it('launches matches that were made before any worker started', async () => {
    const { open, clock } = world();
    const api = open({ capacity: 1, background: false });
    await api.join({ id: 'a' });
    await open({ capacity: 1, onMatch: () => 'launched' }).tick();
    await clock.advance(0);
    expect((await matchOf(api, 'a')).connection).toBe('launched');
  });

  it('searches those whom a placing strategy had left in a half-full room', async () => {
    const { open } = world();
    await open({ capacity: 2 }).join({ id: 'a' });
    const searching = open(ranked);
    await searching.enqueue({ id: 'b' });
    await searching.tick();
    expect(idsOf(await matchOf(searching, 'a')).sort()).toEqual(['a', 'b']);
  });

  it('searches them even if nobody else queues', async () => {
    const { open } = world();
    await inTurn(open({ capacity: 4 }).join, players('a', 'b'));
    const searching = open(ranked);
    await searching.tick();
    expect(idsOf(await matchOf(searching, 'a')).sort()).toEqual(['a', 'b']);
  });

  it('offers no seat in a running match of an earlier shape', async () => {
    const { open, errors } = world();
    const options = { backfill: true, background: false, strategy: roleQueue({ x: 1, y: 1 }) };
    const old = open({ ...options, capacity: 6, teams: 3 });
    await inTurn(old.enqueue, many(6));
    await old.tick();
    const fresh = open({ ...options, capacity: 4, teams: 2 });
    await fresh.abandon('p0');
    await fresh.enqueue({ id: 'late' });
    await fresh.tick();
    expect([(await fresh.locate('late')).state, errors]).toEqual(['queued', []]);
  });

  it('moves an occupied permanent room to its new mode when it empties', async () => {
    const { open, clock } = world();
    const hall = { capacity: 2, maxRooms: 1, rooms: [{ id: 'hall' }] };
    await open({ modes: { a: hall, b: { capacity: 2 } } }).join({ id: 'p' }, { mode: 'a' });
    const fresh = open({ modes: { a: { capacity: 2 }, b: hall } });
    await fresh.leave('p');
    await clock.advance(1);
    expect(await fresh.join({ id: 'q' }, { mode: 'b' })).toMatchObject({
      roomId: 'hall',
      mode: 'b',
    });
  });

  it('stores a ticket that was with an admit hook when close was called', async () => {
    const admit = () => new Promise((resolve) => setImmediate(resolve));
    const lobby = world().open({ capacity: 2, plugins: [{ name: 'slow', admit }] });
    const [ticket] = await Promise.all([lobby.enqueue({ id: 'a' }), lobby.close()]);
    expect(idsOf(ticket)).toEqual(['a']);
  });

  it('lets rooms keep their shape through a change of options', async () => {
    const { open } = world();
    const old = open({ capacity: 2, rooms: 3 });
    const changed = heard(old, 'options:changed');
    await inTurn(old.join, players('a', 'b', 'c'));
    const fresh = open({ capacity: 3, rooms: 1 });
    await fresh.join({ id: 'd' });
    const { rooms } = await old.status();
    expect(rooms.map(idsOf)).toEqual([
      ['a', 'b'],
      ['c', 'd'],
    ]);
    for (const { matchId } of rooms) await old.finish(matchId);
    expect((await fresh.status()).rooms).toMatchObject([{ id: 'default-1', capacity: 3 }]);
    expect(changed).toHaveLength(1);
  });
});

describe('a store that misbehaves', () => {
  it('fails calls within the deadline, and says which may have applied', async () => {
    const { open, connect } = memoryWorld();
    const store = line(connect());
    const lobby = open({ capacity: 2, store, ...impatient });
    await lobby.status();
    store.cut = true;
    expect((await failure(lobby.join({ id: 'a' }))).code).toBe('OUTCOME_UNKNOWN');
    expect((await failure(lobby.join({ id: 'a' }))).code).toBe('STORE_UNAVAILABLE');
    store.cut = false;
    expect(await lobby.status()).toEqual({ rooms: [], waiting: 0 });
  });

  it('does not hold an outage against anyone', async () => {
    const { open, clock, connect } = memoryWorld();
    const store = line(connect());
    const [one, two] = [0, 1].map(() =>
      open({ capacity: 9, strategy: skillWindow(), store, ...impatient }),
    );
    const removed = heard(one, 'ticket:removed');
    two.join({ id: 'pending' }).catch(() => {});
    await one.enqueue({ id: 'short' }, { ttlMs: 20_000 });
    await clock.advance(0);
    store.cut = true;
    await Promise.all([one, two].map((lobby) => failure(lobby.status())));
    await clock.advance(120_000);
    store.cut = false;
    await one.tick();
    await two.tick();
    await clock.advance(19_000);
    expect(removed).toEqual([]);
    await clock.advance(2000);
    expect(removed.map(idsOf)).toEqual([['short']]);
  });

  it('does not lengthen a rest by an outage that came before it', async () => {
    const { open, clock, connect } = memoryWorld();
    const store = line(connect());
    const onMatch = vi.fn().mockRejectedValueOnce(new Error('no server'));
    const lobby = open({ capacity: 2, store, onMatch, launch: { attempts: 1 }, ...impatient });
    await lobby.enqueue({ id: 'a' });
    store.cut = true;
    await failure(lobby.status());
    await clock.advance(120_000);
    store.cut = false;
    await lobby.enqueue({ id: 'b' });
    await clock.advance(4000);
    expect((await lobby.locate('a')).state).toBe('queued');
    await clock.advance(2000);
    expect((await lobby.locate('a')).state).toBe('in-match');
  });

  it('hears resync after falling behind the log, and settles its joins from state', async () => {
    const { open, clock, connect } = memoryWorld();
    const store = line(connect());
    const options = { capacity: 1, maxRooms: 1 };
    const [slow, fast] = [open({ ...options, store }), open(options)];
    const resyncs = heard(slow, 'resync');
    await fast.join({ id: 'first' });
    const joining = slow.join({ id: 'a' });
    await clock.advance(0);
    store.cut = true;
    await fast.finish((await matchOf(fast, 'first')).id);
    await inTurn(fast.enqueue, many(300));
    store.cut = false;
    expect((await slow.status()).waiting).toBe(300);
    expect((await joining).mode).toBe('default');
    expect(resyncs).toEqual([{ reason: 'behind' }]);
  });

  it('removes the ticket of a join that was aborted during an outage', async () => {
    const { open, connect } = memoryWorld();
    const store = line(connect());
    const lobby = open({ capacity: 2, strategy: skillWindow(), store, ...impatient });
    const removed = new Promise((resolve) => lobby.on('ticket:removed', resolve));
    const controller = new AbortController();
    const joining = failure(lobby.join({ id: 'a' }, { signal: controller.signal }));
    await lobby.status();
    store.cut = true;
    controller.abort();
    expect((await joining).code).toBe('ABORTED');
    store.cut = false;
    expect((await removed).reason).toBe('aborted');
  });

  it('rejects a pending join when its store is closed under it', async () => {
    const { open, connect } = memoryWorld();
    const store = line(connect());
    const lobby = open({ capacity: 2, strategy: skillWindow(), store, ...impatient });
    const joining = failure(lobby.join({ id: 'a' }));
    await lobby.status();
    store.read = store.commit = () => Promise.reject(new LobbyError('STORE_CLOSED', 'it is shut.'));
    expect((await joining).code).toBe('STORE_CLOSED');
  });

  it('refuses to write to data of a newer format', async () => {
    const { open, connect, name } = memoryWorld();
    const store = connect();
    const head = { seq: 1, id: 'future', time: 0, format: 99 };
    await store.commit(`lobby/${name}`, { parent: '', head, changes: [], events: [] });
    const commit = vi.spyOn(store, 'commit');
    expect((await failure(open({ capacity: 2 }).join({ id: 'a' }))).code).toBe('FORMAT_TOO_NEW');
    expect(commit).not.toHaveBeenCalled();
  });

  it('refuses to share an unnamed lobby with one of another shape', async () => {
    const { open } = memoryWorld();
    await open({ name: undefined, capacity: 2 }).join({ id: 'a' });
    expect((await failure(open({ name: undefined, capacity: 3 }).join({ id: 'b' }))).code).toBe(
      'LOBBY_MISMATCH',
    );
    expect((await open({ name: undefined, capacity: 2 }).status()).rooms.map(idsOf)).toEqual([
      ['a'],
    ]);
  });
});
