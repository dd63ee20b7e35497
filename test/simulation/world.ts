// One seeded run of several processes of two lobbies over a store that misbehaves.
import { isDeepStrictEqual } from 'node:util';
import { createLobby, memoryStore, roundRobin, skillWindow } from 'lobby-sdk';
import { elo, ladder } from 'lobby-sdk/ratings';
import { draft, readyCheck } from 'lobby-sdk/stages';
import {
  checkGuarantees,
  faultyStore,
  manualClock,
  recordCalls,
  recordEvents,
} from 'lobby-sdk/testing';

const IDS = Array.from({ length: 14 }, (_, i) => `p${i}`);
const HEROES = ['a', 'b', 'c', 'd'];
const STEPS = 80;
const EXPECTED =
  /^(STORE_UNAVAILABLE|OUTCOME_UNKNOWN|LAUNCH_FAILED|LAUNCH_TIMEOUT|PLUGIN_FAILED|JOB_FAILED)$/;

const shapes = {
  casual: () => ({
    modes: {
      rooms: {
        capacity: 3,
        rooms: 2,
        maxRooms: 3,
        strategy: roundRobin(),
        minPlayers: 2,
        startAfterMs: 3000,
      },
      hub: { capacity: 3, maxRooms: 1, dropIn: true },
    },
  }),
  ranked: () => ({
    modes: {
      teams: { capacity: 4, teams: 2, strategy: skillWindow(), backfill: true },
      duel: {
        capacity: 2,
        strategy: skillWindow(),
        stages: [readyCheck({ timeoutMs: 6000 }), draft({ options: HEROES })],
      },
    },
  }),
};

function seeded(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Throws if a guarantee breaks. Every fourth seed also rewinds the store, which voids 3, 4 and 6. */
export async function simulate(seed: number) {
  const random = seeded(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [inner, clock] = [memoryStore(), manualClock()];
  const rewinds = seed % 4 === 3;
  const store = faultyStore(inner, {
    seed,
    clock,
    ...(rewinds && { faults: ['rewinds', 'lostReplies'] }),
  });
  const surprises = [];
  const onError = (error) => EXPECTED.test(error.code) || surprises.push(error);
  const toClose = [];

  function open(name, view, extra = {}) {
    const timing = {
      store: view,
      clock: view.clock ?? clock,
      storeTiming: { clock: view.clock ?? clock },
    };
    const ranked = ladder({ system: elo() });
    const lobby = createLobby({
      name,
      ...shapes[name](),
      ...timing,
      random,
      tickMs: 1000,
      ticketTtlMs: 60_000,
      plugins: name === 'ranked' ? [ranked] : [],
      onMatch: async () => (random() < 0.1 ? Promise.reject(new Error('no server')) : 'address'),
      ...extra,
    });
    lobby.on('error', onError);
    toClose.push(lobby);
    return { lobby, ranked };
  }

  const worlds = Object.keys(shapes).map((name) => {
    const witness = open(name, inner, { background: false });
    const start = () => {
      const [view, calls] = [store.view(), []];
      return { view, calls, lobby: recordCalls(open(name, view).lobby, calls) };
    };
    const modes = Object.keys(shapes[name]().modes);
    return {
      name,
      modes,
      witness,
      start,
      events: recordEvents(witness.lobby),
      live: [start(), start(), start()],
      dead: [],
    };
  });
  await clock.advance(0);

  async function step({ modes, live, dead, start }) {
    const process = pick(live);
    const { lobby } = process;
    const id = pick(IDS);
    const roll = random();
    if (roll < 0.5) {
      const who = [...new Set(random() < 0.2 ? [id, pick(IDS)] : [id])].map((each) => ({
        id: each,
      }));
      return lobby[pick(['join', 'enqueue'])](who, { mode: random() < 0.2 ? modes : pick(modes) });
    }
    if (roll < 0.6) return lobby[pick(['leave', 'abandon'])](id);
    if (roll < 0.63) return lobby.disconnect(id, { graceMs: 2000 });
    if (roll < 0.645) {
      process.view.crash();
      dead.push(process);
      return (live[live.indexOf(process)] = start());
    }
    const { match, stage } = (await lobby.locate(id)) ?? {};
    if (stage?.name === 'readyCheck')
      return Promise.all(match.players.map((p) => lobby.act(p.id, { type: 'accept' })));
    if (stage) return lobby.act(id, { type: 'lock', option: pick(HEROES) });
    if (match && roll < 0.7) return lobby.cancel(match.id, { requeue: random() < 0.5 });
    if (match) return lobby.finish(match.id, { ranks: match.teams.map((_team, i) => i) });
  }

  for (let i = 0; i < STEPS; i++) {
    for (const world of worlds) step(world).catch((error) => error.code || surprises.push(error));
    if (random() < 0.5) await clock.advance(random() * 1500);
  }
  store.stop();
  // Long enough for every fault to pass, and every queued ticket to be seated or expire.
  await clock.advance(200_000);

  for (const { name, modes, witness, events, live, dead } of worlds) {
    for (const call of dead.flatMap(({ calls }) => calls))
      if (call.outcome === 'pending') call.outcome = 'unknown';
    const calls = [...live, ...dead].flatMap((process) => process.calls);
    const ratedMatches = async (id) => {
      const profiles = await Promise.all(modes.map((mode) => witness.ranked.get(id, { mode })));
      return profiles.reduce((sum, { matches }) => sum + matches, 0);
    };
    const evidence = rewinds
      ? { events: [{ name: 'resync' }] }
      : { events, ...(name === 'ranked' && { ratedMatches }) };
    await checkGuarantees(witness.lobby, { calls, ...evidence });

    // A process that loads from scratch has rebuilt every index, so the others must answer as it does.
    const rebuilt = await answersOf(open(name, inner, { background: false }).lobby);
    for (const { lobby } of [...live, witness]) {
      if (!isDeepStrictEqual(await answersOf(lobby), rebuilt))
        throw new Error(`A replica of ${name} differs from the store.`);
    }
  }
  if (surprises.length > 0) throw surprises[0];
  for (const each of toClose) void each.close();
  await clock.advance(10_000);
  return {
    faults: store.counts,
    matches: worlds.flatMap(({ events }) => events).filter((e) => e.name === 'match:finished')
      .length,
  };
}

function answersOf(lobby) {
  const whereIs = async (id) => {
    const location = await lobby.locate(id);
    const { compatible } = (await lobby.explain(id)) ?? {};
    return location?.ticket ? { ...location, compatible } : location?.state;
  };
  return Promise.all([
    lobby.status(),
    lobby.listRooms(),
    lobby.listRooms({ partySize: 2 }),
    ...IDS.map(whereIs),
  ]);
}
