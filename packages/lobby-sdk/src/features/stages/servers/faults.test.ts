import { createLobby, memoryStore } from 'lobby-sdk';
import { serverPool } from 'lobby-sdk/stages';
import { checkGuarantees, faultyStore, manualClock, recordEvents } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';
import { secret, server } from '../../../../../../test/server-fixtures.js';
import { idsOf } from '../../../../../../test/stage-fixtures.js';

const SERVERS = ['s1', 's2', 's3'];
const PLAYERS = 40;
const REFUSALS =
  /^(OUTCOME_UNKNOWN|STORE_UNAVAILABLE|OFFER_WITHDRAWN|SERVER_NOT_FOUND|MATCH_|TOKEN_USED|NOT_IN_MATCH)/;
const firstFree = { allocate: (_match, { free }) => free[0] && { serverId: free[0].id } };

it.each([1, 2, 3, 4, 5, 6])(
  'gives no slot, match or token twice through lost replies, stalls and crashes (seed %d)',
  async (seed) => {
    const clock = manualClock();
    const data = memoryStore();
    const faulty = faultyStore(data, { seed, clock, rate: 0.1 });
    const surprises = [];
    const refused = (error) => void (REFUSALS.test(error.code) || surprises.push(error));
    function open(store, options) {
      const pool = serverPool({ secret, allocator: seed % 2 ? undefined : firstFree });
      const lobby = createLobby({ name: 'pool', capacity: 2, store, plugins: [pool], ...options });
      // An allocator on a process that stalls does time out.
      lobby.on('error', (error) => /it timed out/.test(error.message) || refused(error));
      return { store, pool, lobby };
    }
    const openFaulty = (view = faulty.view()) =>
      open(view, { clock: view.clock, storeTiming: { clock: view.clock } });
    // This process is sound and does no background work. It stands for the players, and watches.
    const { lobby, pool } = open(data, { clock, background: false });
    const events = recordEvents(lobby);
    const processes = [openFaulty(), openFaulty()];

    const hosts = new Map();
    const spent = [];
    let calls = 0;
    const anyProcess = () => processes[calls++ % 2];
    async function serve(id) {
      const { offers, running } = await anyProcess().pool.register(server(id, { slots: 2 }));
      for (const { matchId, expected } of running) {
        if (expected.length === 0) anyProcess().lobby.finish(matchId).catch(refused);
      }
      for (const match of offers) {
        await anyProcess().pool.acknowledge(id, match.id);
        hosts.set(match.id, new Set(hosts.get(match.id)).add(id));
      }
    }
    async function arrive(playerId) {
      const { serverId, token } = await pool.token(playerId);
      for (const each of processes)
        each.pool.redeem(serverId, token).then(() => spent.push(token), refused);
    }

    for (let round = 0; round < 150; round++) {
      if (round < PLAYERS) await lobby.enqueue({ id: `p${round}` }, { ttlMs: 3_600_000 });
      if (round === 20) processes[0].store.pause(45_000);
      if (round % 25 === 10) processes.splice(1, 1, openFaulty())[0].store.crash();
      if (round === 90) faulty.stop();
      for (const id of SERVERS) serve(id).catch(refused);
      await clock.advance(2000);

      const given = [];
      for (const { id, used, slots } of await pool.list()) {
        const { offers, running } = await pool.orders(id);
        given.push(...idsOf(offers), ...running.map(({ matchId }) => matchId));
        expect(used).toBe(offers.length + running.length);
        expect(used).toBeLessThanOrEqual(slots);
        for (const { expected } of running) for (const playerId of expected) await arrive(playerId);
      }
      expect(new Set(given).size).toBe(given.length);
    }

    expect(surprises).toEqual([]);
    expect([...hosts.values()].filter(({ size }) => size > 1)).toEqual([]);
    expect(new Set(spent).size).toBe(spent.length);
    expect(events.filter(({ name }) => name === 'match:finished').length).toBeGreaterThan(10);
    expect(faulty.counts.lostReplies).toBeGreaterThan(0);
    expect((await pool.list()).map(({ used }) => used)).toEqual([0, 0, 0]);
    await checkGuarantees(lobby, { events });
    await lobby.close();
  },
);
