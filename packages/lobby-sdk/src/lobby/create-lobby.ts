import { LobbyError } from '@lobby-sdk/core';
import { idSchema, jsonSchema, parseInput } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { Emitter } from '../events/emitter.js';
import type { LobbyEvent } from '../events/stored.js';
import { closeBackfill } from '../matches/backfill.js';
import { cancel, finish } from '../matches/end.js';
import { toMatch } from '../matches/match.js';
import { release } from '../matches/release.js';
import { parseReport } from '../matches/result.js';
import { Recorder } from '../metrics/recorder.js';
import { setUpPlugins } from '../plugins/set-up.js';
import { closeRoom, createRoom, createRoomSchema, startRoom } from '../rooms/hosted.js';
import { listRooms, roomQuerySchema } from '../rooms/list.js';
import { toRoom } from '../rooms/room.js';
import { explain } from '../search/explain.js';
import { RecentViews } from '../search/recent-views.js';
import { RecentWaits } from '../search/recent-waits.js';
import { Ticker } from '../search/ticker.js';
import { act } from '../stage-runner/runner.js';
import type { Stage, StageAction } from '../stage-runner/stage.js';
import type { ActionOf, ModesOf } from '../stage-runner/typing.js';
import { Admission } from '../tickets/admission.js';
import { Connections, connectOptionsSchema } from '../tickets/connections.js';
import { disconnect, reconnect } from '../tickets/disconnect.js';
import { parseId, parseRequest } from '../tickets/input.js';
import { abandon, leave } from '../tickets/leave.js';
import { locate } from '../tickets/locate.js';
import { toTicket } from '../tickets/ticket.js';
import { aborted, seatIn, Waiters } from '../tickets/waiters.js';
import { IdleWatch } from './idle.js';
import { limits } from './limits.js';
import type { Lobby } from './lobby.js';
import type { LobbyOptions } from './options.js';
import { hostedRegions } from './regions.js';
import { Session } from './session.js';
import { resolveSettings } from './settings.js';
import { statusOf } from './status.js';
import { LobbyTransaction } from './transaction.js';
import { LocationWatches } from './watch.js';

const graceSchema = z.strictObject({ graceMs: z.number().min(0).optional() }).default({});
const leaveSchema = z.strictObject({
  ticketId: idSchema.optional(),
  ifWaiting: z.boolean().optional(),
});
const abandonSchema = z.strictObject({ matchId: idSchema.optional() });
const cancelSchema = z
  .strictObject({ requeue: z.boolean().optional(), reason: idSchema.default('cancelled') })
  .prefault({});
const actionSchema = jsonSchema(limits.dataLength).pipe(z.looseObject({ type: idSchema }) as never);

/**
 * Opens a lobby. It returns at once; the first call waits for the stored state to load.
 *
 * @example
 * ```ts
 * import { createLobby } from 'lobby-sdk';
 *
 * const lobby = createLobby({ capacity: 2, onMatch: (match) => console.log(match.players) });
 * await Promise.all([lobby.join({ id: 'ada' }), lobby.join({ id: 'bo' })]);
 * ```
 * @throws `INVALID_OPTION`, naming the option that is wrong.
 */
export function createLobby<Data = unknown, Stages = Stage, ByMode = Record<string, Stage>>(
  options: LobbyOptions<Data, Stages, ByMode>,
): Lobby<Data, NoInfer<ActionOf<Stages, ByMode>>, NoInfer<ModesOf<ByMode>>> {
  const settings = resolveSettings(options);
  const emitter = new Emitter(settings.plugins.map(({ name }) => name));
  const tx = new LobbyTransaction(settings, emitter.report);
  const recorder = new Recorder(tx);
  const watches: LocationWatches = new LocationWatches(tx, () => session);
  let closing: Promise<void> | undefined;

  type Command<Result> = (tx: LobbyTransaction, id: string) => Result;
  const forId =
    (subject: string) =>
    <Result>(id: string, command: Command<Result>): Promise<Result> => {
      parseId(id, subject);
      return session.run(() => command(tx, id));
    };
  const forMatch = forId('matchId');
  // Reads do not wait for an admission, whose hook may be the one that is reading.
  const aboutPlayer = forId('playerId');
  const forPlayer = <Result>(playerId: string, command: Command<Result>): Promise<Result> =>
    admission.after(parseId(playerId, 'playerId'), () => session.run(() => command(tx, playerId)));

  const calls: Omit<Lobby, 'on' | 'watch'> = {
    join(who, given) {
      const request = parseRequest(settings, who, given, true);
      const { signal } = request.options;
      if (signal?.aborted) throw aborted(signal);
      if (closing)
        throw new LobbyError('CLOSED', 'the lobby is closed on this process. Join on another.');
      return admission.enter(request, ({ ticket, room }) =>
        room ? seatIn(room, ticket.id) : waiters.wait(ticket, signal),
      );
    },
    enqueue: (who, given) =>
      admission.enter(parseRequest(settings, who, given, false), ({ ticket }) => toTicket(ticket)),
    leave(playerId, given) {
      const conditions = given && parseInput(leaveSchema, given, 'options');
      return forPlayer(playerId, () => leave(tx, playerId, conditions));
    },
    abandon(playerId, given) {
      const matchId = given && parseInput(abandonSchema, given, 'options').matchId;
      return forPlayer(playerId, () => abandon(tx, playerId, matchId));
    },
    connect: (playerId, given) =>
      connections.open(
        parseId(playerId, 'playerId'),
        parseInput(connectOptionsSchema, given, 'options'),
      ),
    isConnected: (playerId) =>
      aboutPlayer(playerId, () => tx.base.get(tx.tables.connections, playerId) !== undefined),
    disconnect(playerId, given) {
      const { graceMs = settings.reconnectMs } = parseInput(graceSchema, given, 'options');
      return forPlayer(playerId, () => disconnect(tx, playerId, graceMs));
    },
    reconnect: (playerId) => forPlayer(playerId, reconnect),
    act(playerId, given) {
      const action = parseInput(actionSchema, given, 'action') as StageAction;
      return forPlayer(playerId, () => act(tx, playerId, action));
    },
    finish(matchId, given) {
      const report = parseReport(given);
      return forMatch(matchId, () => void finish(tx, matchId, report));
    },
    cancel(matchId, given) {
      const cancellation = parseInput(cancelSchema, given, 'options');
      return forMatch(matchId, () => cancel(tx, matchId, cancellation));
    },
    release: (matchId) => forMatch(matchId, release),
    closeBackfill: (matchId) => forMatch(matchId, closeBackfill),
    getMatch: (matchId) =>
      forMatch(matchId, () => tx.match(matchId)).then((room) => room && toMatch(room)),
    locate: (playerId) => aboutPlayer(playerId, locate),
    explain: (playerId) => aboutPlayer(playerId, () => explain(tx, recent, playerId)),
    createRoom(given) {
      const room = parseInput(createRoomSchema, given, 'options');
      return session.run(() => createRoom(tx, room), toRoom);
    },
    startRoom(roomId) {
      parseInput(z.string(), roomId, 'roomId');
      return session.run(() => startRoom(tx, roomId));
    },
    closeRoom(roomId) {
      parseInput(z.string(), roomId, 'roomId');
      return session.run(() => closeRoom(tx, roomId));
    },
    listRooms(given) {
      const query = parseInput(roomQuerySchema, given, 'query');
      return session.run(() => listRooms(tx, query));
    },
    regions: () => session.run(hostedRegions),
    status: () => statusOf(session),
    metrics: (given) => recorder.read(session, given),
    tick: () => ticker.tick(),
    idle: () => idleWatch.wait(),
    close: () => (closing ??= close()),
  };
  const lobby: Lobby = {
    ...rejectingInsteadOfThrowing(calls),
    watch: (playerId, listener) => watches.add(playerId, listener),
    on(event: string, listener: (payload: never) => unknown) {
      const unsubscribe = emitter.on(event, listener);
      // Plugins may listen from `setup`, before the partition is open.
      if (event !== 'error') queueMicrotask(() => tx.partition?.watch());
      return unsubscribe;
    },
  };

  setUpPlugins(
    tx,
    lobby,
    recorder.measurements,
    (command) => session.run(() => command(tx.base)),
    (request) => admission.runHooks(request),
    (plugin, playerIds) => tx.tables.outcomes.settle(session, plugin, playerIds),
  );
  const session = new Session(tx);
  const admission = new Admission(session);
  const connections = new Connections(session, admission);
  const waiters = new Waiters(session);
  const recent = { views: new RecentViews(session), waits: new RecentWaits(session) };
  const ticker = new Ticker(session, (mode, ms) => recorder.tallyOf(mode).passes.add(ms));
  session.partition.subscribe({
    onEvent: (event) => emitter.hear(tx, event as LobbyEvent),
    onCommit: settings.metrics ? (commit) => recorder.hear(commit) : undefined,
    onLoad: (reason) => reason && emitter.emit('resync', () => ({ reason })),
  });
  const idleWatch = new IdleWatch(session);

  async function close(): Promise<void> {
    await Promise.all([ticker.stop(), admission.drain()]);
    await session.partition.close();
    waiters.close();
    idleWatch.close();
    await Promise.all(tx.extensions.map((parts) => parts.onClose?.()));
  }
  return lobby as Lobby<Data>;
}

/** Bad input rejects like any other failure. `async` would do the same at three more microtasks. */
function rejectingInsteadOfThrowing<Calls extends object>(calls: Calls): Calls {
  type Call = (first: unknown, second: unknown) => Promise<unknown>;
  const guard =
    (call: Call): Call =>
    (first, second) => {
      try {
        return call(first, second);
      } catch (error) {
        return Promise.reject(error);
      }
    };
  return Object.fromEntries(
    Object.entries(calls).map(([name, call]) => [name, guard(call)]),
  ) as Calls;
}
