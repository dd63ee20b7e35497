// Any options with any calls, and a change of options midway: features must not break each other.
import fc from 'fast-check';
import {
  allOf,
  createLobby,
  LobbyError,
  memoryStore,
  priorityFirst,
  roleQueue,
  roundRobin,
  skillWindow,
} from 'lobby-sdk';
import { readyCheck, rematch, vote } from 'lobby-sdk/stages';
import { checkGuarantees, manualClock, recordCalls, recordEvents } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';

const IDS = [...'abcdefghijklmnop'];
const sometimes = (arbitrary) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);

const STRATEGIES = [
  priorityFirst,
  roundRobin,
  () => skillWindow(),
  (teamSize) => allOf(skillWindow(), roleQueue({ x: 1, y: teamSize - 1 })),
];
const modes = fc
  .record({
    shape: fc.constantFrom([2], [4], [4, 2], [6, 2], [6, 3]),
    strategy: fc.nat(STRATEGIES.length - 1),
    rooms: fc.nat(2),
    spareRooms: sometimes(fc.integer({ min: 1, max: 2 })),
    entry: fc.constantFrom({}, { backfill: true }, { dropIn: true }),
    short: sometimes(fc.integer({ min: 1, max: 2 })),
    stage: fc.constantFrom('none', 'none', 'ready', 'vote'),
  })
  .map(({ shape: [capacity, teams], strategy, rooms, spareRooms, entry, short, stage }) => ({
    capacity,
    teams,
    strategy: STRATEGIES[strategy](capacity / (teams ?? 1)),
    rooms,
    maxRooms: spareRooms && rooms + spareRooms,
    ...entry,
    ...(short && { minPlayers: short, startAfterMs: 5000 }),
    stages: { none: [], ready: [readyCheck()], vote: [vote({ options: ['x', 'y'] })] }[stage],
  }));

const player = (id) => ({
  id,
  rating: 1400 + 20 * IDS.indexOf(id),
  ...(id === 'a' && { avoid: ['b'] }),
  ...('cd'.includes(id) && { roles: ['x'] }),
});

const everyone = (place) => (place?.room ?? place?.match)?.players.map(({ id }) => id) ?? [];
const each = (ids, call) => Promise.allSettled(ids.map((id) => call(id)));
const enqueue = ({ lobby }, { party, mode, regions }) =>
  lobby.enqueue(party.map(player), { mode, regions });
const CALLS = {
  enqueue,
  again: enqueue,
  crowd: (world, step) => each(IDS.slice(0, 8), (id) => enqueue(world, { ...step, party: [id] })),
  leave: ({ lobby }, { party }) => lobby.leave(party[0]),
  abandon: ({ lobby }, { party }) => lobby.abandon(party[0]),
  disconnect: ({ lobby }, { party }) => lobby.disconnect(party[0]),
  accept: ({ lobby }, _, place) => each(everyone(place), (id) => lobby.act(id, { type: 'accept' })),
  finish: ({ lobby }, _, place) => lobby.finish(place?.match?.id ?? ''),
  cancel: ({ lobby }, _, place) => lobby.cancel(place?.match?.id ?? '', { requeue: true }),
  release: ({ lobby }, _, place) => lobby.release(place?.match?.id ?? ''),
  start: ({ lobby }, _, place) => lobby.startRoom(place?.room?.id ?? ''),
  close: ({ lobby }, _, place) => lobby.closeRoom(place?.room?.id ?? ''),
  explain: ({ lobby }, { party }) => lobby.explain(party[0]),
  async rematch({ lobby, after }, { regions }, place) {
    await lobby.finish(place?.match?.id ?? '');
    const choice = regions ? { type: 'requeue', withTeam: true } : { type: 'rematch' };
    await each(everyone(place), (id) => after.choose(id, choice));
  },
  async host({ lobby }, { party }) {
    const { code } = await lobby.createRoom({ mode: 'one', private: true });
    await lobby.join(party.filter((id) => id > 'b').map(player), { code });
  },
};
const steps = fc.array(
  fc.record({
    call: fc.constantFrom(...Object.keys(CALLS)),
    party: fc.oneof(
      ...[1, 1, 2, 4].map((maxLength) => fc.shuffledSubarray(IDS, { minLength: 1, maxLength })),
    ),
    mode: fc.constantFrom('one', 'one', 'two', ['two', 'one']),
    regions: sometimes(fc.constantFrom(['eu'], ['us'], ['us', 'eu'])),
    waitMs: fc.constantFrom(0, 0, 1100, 1100, 6000, 25_000),
  }),
  { minLength: 20, maxLength: 40 },
);
const deploys = fc.array(fc.record({ one: modes, two: modes, steps }), {
  minLength: 1,
  maxLength: 2,
});

it('keeps the guarantees and every avoid list, raises no error, and empties', async () => {
  let matches = 0;
  const property = fc.asyncProperty(deploys, async (script) => {
    const shared = { name: 'any', store: memoryStore(), clock: manualClock() };
    const { clock } = shared;
    const errors = [];
    let lobby;
    for (const { steps, ...modes } of script) {
      await lobby?.close();
      const calls = [];
      const after = rematch();
      lobby = recordCalls(createLobby({ ...shared, modes, plugins: [after] }), calls);
      // A deploy may drop a stage that a match is in.
      lobby.on('error', (error) => error.cause?.code === 'UNKNOWN_STAGE' || errors.push(error));
      lobby.on('match:started', () => matches++);
      const events = script[0].steps === steps ? recordEvents(lobby) : undefined;

      for (const step of steps) {
        const place = await lobby.locate(step.party[0]);
        await CALLS[step.call]({ lobby, after }, step, place).catch((error) => {
          if (!(error instanceof LobbyError)) throw error;
        });
        await clock.advance(step.waitMs);
        await checkGuarantees(lobby, events && { calls, events });
        const avoider = await lobby.locate('a');
        if (avoider?.room) expect(everyone(avoider)).not.toContain('b');
        expect(errors).toEqual([]);
      }
    }
    await clock.advance(60_000);
    await each([...IDS, ...IDS], lobby.abandon);
    await clock.advance(3 * 3_600_000);
    const { rooms, waiting } = await lobby.status();
    await lobby.close();
    const { one, two } = script.at(-1);
    expect([waiting, errors]).toEqual([0, []]);
    expect(rooms).toMatchObject(
      Array(one.rooms + two.rooms).fill({ kind: 'permanent', players: [] }),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(matches).toBeGreaterThan(200);
});
