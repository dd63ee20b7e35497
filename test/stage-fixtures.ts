import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby, memoryStore, type Lobby, type LobbyOptions, type Outcome } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { startRedis, type RedisServer } from './redis-server.js';

let lobbies = 0;

/** Lobbies that share a name, a store and a manual clock, as processes would. */
export function cluster(url?: string) {
  const clock = manualClock();
  const name = `stages-${++lobbies}`;
  const memory = memoryStore();
  const outcomes = new Map<string, Outcome>();
  const errors: string[] = [];
  const witness = {
    name: 'witness',
    onOutcome: (outcome: Outcome) => void outcomes.set(outcome.id, outcome),
  };
  return {
    clock,
    errors,
    memory,
    /** Who was reported to plugins for this. */
    async blamed(type: Outcome['type']): Promise<string[]> {
      await clock.advance(0);
      return [...outcomes.values()]
        .flatMap((each) => (each.type === type ? each.playerIds : []))
        .sort();
    },
    open(options: LobbyOptions): Lobby {
      const store = url ? redisStore({ url }) : memory;
      const lobby = createLobby({
        name,
        store,
        clock,
        ...options,
        plugins: [witness, ...(options.plugins ?? [])],
      });
      lobby.on('error', (error) => errors.push(error.code));
      onTestFinished(async () => {
        await lobby.close();
        if (url) await store.close();
      });
      return lobby;
    },
  };
}

/** Defines the same tests for memory and for a real Redis. */
export function onEachStore(
  title: string,
  define: (start: () => ReturnType<typeof cluster>) => void,
) {
  describe(`${title}, in memory`, () => define(() => cluster()));
  describe(`${title}, on Redis`, () => {
    let redis: RedisServer;
    beforeAll(async () => void (redis = await startRedis()));
    afterAll(() => redis.stop());
    define(() => cluster(redis.url));
  });
}

/** Enqueues players or parties in order, and gives the match of the first. */
export async function fill(lobby: Lobby, ...tickets: (string | string[])[]) {
  for (const ids of tickets) await lobby.enqueue([ids].flat().map((id) => ({ id })));
  return (await lobby.locate(tickets.flat()[0]!))!.match!;
}

export const idsOf = (players: readonly { id: string }[]) => players.map(({ id }) => id);

export const viewOf = async (lobby: Lobby, id: string) => (await lobby.locate(id))?.stage?.view;

export const statesOf = (lobby: Lobby, ...ids: string[]) =>
  Promise.all(ids.map(async (id) => (await lobby.locate(id))?.state));

/** The code that a call rejects with, or `ok`. */
export const codeOf = (call: Promise<unknown>): Promise<string> =>
  call.then(
    () => 'ok',
    (error) => error.code ?? String(error),
  );
