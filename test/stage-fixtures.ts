import type { Lobby, LobbyOptions, Outcome } from 'lobby-sdk';
import { memoryWorld, onEachStore as onEachWorld } from './world.js';

/** A world whose lobbies all have a plugin that remembers outcomes. */
export function cluster(world = memoryWorld()) {
  const { clock, connect } = world;
  const outcomes = new Map<string, Outcome>();
  const errors: string[] = [];
  const witness = {
    name: 'witness',
    onOutcome: (outcome: Outcome) => void outcomes.set(outcome.id, outcome),
  };
  return {
    clock,
    connect,
    /** The codes of the errors raised so far. */
    errors,
    /** Who was reported to plugins for this. */
    async blamed(type: Outcome['type']): Promise<string[]> {
      await clock.advance(0);
      return [...outcomes.values()]
        .flatMap((each) => (each.type === type ? each.playerIds : []))
        .sort();
    },
    open(options: LobbyOptions): Lobby {
      const lobby = world.open({ ...options, plugins: [witness, ...(options.plugins ?? [])] });
      lobby.on('error', (error) => errors.push(error.code));
      return lobby;
    },
  };
}

export function onEachStore(
  title: string,
  declare: (start: () => ReturnType<typeof cluster>) => void,
) {
  onEachWorld(title, (world) => declare(() => cluster(world())));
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
