// Two processes on one lobby must do exactly what a few lines of plain arrays do.
import fc from 'fast-check';
import { checkGuarantees, recordCalls, recordEvents } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';
import { failure, idsOf, inTurn, matchOf, memoryWorld, onEachStore, players } from './world.js';

const [CAPACITY, PERMANENT, MAX_ROOMS] = [3, 1, 3];
const IDS = [...'abcdefghijklmn'];

class Model {
  rooms: string[][][] = Array.from({ length: PERMANENT }, () => []);
  queue: string[][] = [];

  roomOf = (id) => this.rooms.find((room) => room.flat().includes(id));
  ticketOf = (id) => [...this.rooms.flat(), ...this.queue].find((ticket) => ticket.includes(id));
  isPlaying = (id) => this.roomOf(id)?.flat().length === CAPACITY;

  enqueue(party) {
    const held = party.map(this.ticketOf).find(Boolean);
    if (held) return held.toSorted().join() === party.toSorted().join() ? 'ok' : 'ALREADY_JOINED';
    this.queue.push(party);
    return this.settle('ok');
  }

  leave(id) {
    const ticket = this.ticketOf(id);
    if (!ticket || this.isPlaying(id)) return ticket ? 'MATCH_IN_PROGRESS' : false;
    const holder = this.roomOf(id) ?? this.queue;
    holder.splice(holder.indexOf(ticket), 1);
    return this.settle(true);
  }

  finish(id) {
    this.roomOf(id).length = 0;
    return this.settle('ok');
  }

  settle(answer) {
    this.rooms = this.rooms.filter((room, i) => i < PERMANENT || room.length > 0);
    this.queue = this.queue.filter((ticket) => {
      const room = this.rooms.find((each) => each.flat().length + ticket.length <= CAPACITY);
      if (room) room.push(ticket);
      else if (this.rooms.length < MAX_ROOMS) this.rooms.push([ticket]);
      else return true;
    });
    return answer;
  }
}

const steps = fc.array(
  fc.record({
    call: fc.constantFrom('enqueue', 'enqueue', 'enqueue', 'leave', 'finish'),
    party: fc.oneof(
      ...[1, 1, 3].map((maxLength) => fc.shuffledSubarray(IDS, { minLength: 1, maxLength })),
    ),
    process: fc.nat(1),
  }),
  { minLength: 30, maxLength: 60 },
);

onEachStore('against a model', (world) => {
  it('answers and seats alike, and keeps the guarantees', async () => {
    const property = fc.asyncProperty(steps, async (script) => {
      const { open, clock, connect, name } = world();
      const calls = [];
      const lobbies = [0, 1].map(() =>
        recordCalls(open({ capacity: CAPACITY, rooms: PERMANENT, maxRooms: MAX_ROOMS }), calls),
      );
      const events = recordEvents(lobbies[0]);
      await lobbies[0].status();
      const store = connect();
      const countRecords = async () =>
        (await store.read(`lobby/${name}`, { kind: 'records' })).records.length;
      const baseline = await countRecords();
      const model = new Model();

      async function take({ call, party, process }) {
        const lobby = lobbies[process];
        const [id] = party;
        if (call === 'finish' && !model.isPlaying(id)) return;
        const subject =
          call === 'enqueue'
            ? players(...party)
            : call === 'leave'
              ? id
              : (await matchOf(lobby, id)).id;
        const answer = await lobby[call](subject).then(
          (value) => (typeof value === 'boolean' ? value : 'ok'),
          (error) => error.code,
        );
        expect(answer).toBe(model[call](call === 'enqueue' ? party : id));
        const { rooms, waiting } = await lobbies[1 - process].status();
        expect([rooms.map(idsOf), waiting]).toEqual([
          model.rooms.map((room) => room.flat()),
          model.queue.length,
        ]);
      }
      await inTurn(take, script);
      await checkGuarantees(lobbies[0], { calls, events });

      await inTurn(lobbies[1].abandon, IDS);
      // A match that everyone has left can be reported for a day, and is then history.
      await clock.advance(86_400_000 + 600_000);
      await checkGuarantees(lobbies[0], {
        calls,
        events,
        leftovers: async () => (await countRecords()) - baseline,
      });
      await Promise.all(lobbies.map((lobby) => lobby.close()));
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

it('has a checker that notices each guarantee being broken', async () => {
  const calls = [];
  const lobby = recordCalls(memoryWorld().open({ capacity: 4, teams: 2 }), calls);
  const events = recordEvents(lobby);
  await inTurn(lobby.join, [players('a', 'b'), players('c', 'd')]);
  const match = await matchOf(lobby, 'a');
  const [room] = (await lobby.status()).rooms;
  const withRooms = (...rooms) => ({ ...lobby, status: async () => ({ rooms, waiting: 0 }) });
  const call = (more) => ({
    calls: [...calls, { outcome: 'resolved', playerIds: ['a'], ...more }],
    events,
  });
  const split = { ...match, teams: [players('a', 'c'), players('b', 'd')] };
  const finished = [
    ...events,
    { name: 'match:finished', match: { ...match, state: 'finished', endedAt: match.startedAt } },
  ];
  const broken = [
    [withRooms({ ...room, capacity: 3 }), {}],
    [withRooms(room, { ...room, id: 'twin' }), {}],
    [lobby, call({ name: 'join', ticketId: 'never stored' })],
    [lobby, call({ name: 'leave', found: true })],
    [lobby, { events: [...events, { name: 'match:started', match: split }] }],
    [lobby, { events: finished, ratedMatches: () => 2 }],
    [lobby, call({ name: 'leave', outcome: 'pending' })],
  ];
  await checkGuarantees(lobby, { calls, events });
  for (const [i, [subject, evidence]] of broken.entries()) {
    expect((await failure(checkGuarantees(subject, evidence))).message).toContain(
      `Guarantee ${i + 1}:`,
    );
  }
});
