import fc from 'fast-check';
import { allOf, createLobby, LobbyError, skillWindow } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';
import { checkGuarantees, manualClock, recordEvents } from 'lobby-sdk/testing';
import { expect, it } from 'vitest';
import { heard, idsOf, many, matchOf, memoryWorld, onEachStore } from '../../../../test/world.js';

/** A plugin whose parts come from a function of the lobby's commands. Its context is kept for the test. */
function pluginWith(partsOf, name = 'rules') {
  const plugin = {
    name,
    setup(context) {
      plugin.context = context;
      return partsOf(context.commands);
    },
  };
  return plugin;
}

const admit = (plugin, id) => plugin.context.admit([{ id }], { mode: 'default' });

onEachStore('commands that a hook calls', (world) => {
  it('keeps the tickets of a match that is cancelled and requeued as it starts', async () => {
    let isFirst = true;
    const plugin = pluginWith((commands) => ({
      onMatchStart(tx, { id }) {
        if (isFirst) commands.cancel(tx, id, { reason: 'vetoed', requeue: true });
      },
    }));
    const lobby = world().open({
      capacity: 2,
      strategy: allOf(skillWindow()),
      plugins: [plugin],
      background: false,
    });
    await lobby.enqueue({ id: 'ada' });
    await lobby.enqueue({ id: 'bo' });
    await lobby.tick();
    expect(await lobby.locate('ada')).toMatchObject({ state: 'queued' });
    expect((await lobby.status()).waiting).toBe(2);

    isFirst = false;
    await lobby.tick();
    expect(idsOf(await matchOf(lobby, 'ada')).sort()).toEqual(['ada', 'bo']);
  });

  it('gives a player one ticket when a hook enqueues them as a cancel requeues them', async () => {
    const plugin = pluginWith((commands) => ({ onMatchEnd: (tx) => commands.enqueue(tx, ticket) }));
    const lobby = world().open({ capacity: 2, plugins: [plugin] });
    const ticket = await admit(plugin, 'ada');
    await lobby.join({ id: 'ada' });
    await lobby.join({ id: 'bo' });
    await lobby.cancel((await matchOf(lobby, 'ada')).id, { requeue: true });
    const { rooms, waiting } = await lobby.status();
    expect([rooms.map(idsOf), waiting]).toEqual([[['ada', 'bo']], 0]);
  });
});

it('seats requeued tickets before one that the same command enqueues', async () => {
  const plugin = pluginWith(() => ({}));
  const lobby = memoryWorld().open({ capacity: 2, maxRooms: 1, plugins: [plugin] });
  await Promise.all([lobby.join({ id: 'ada' }), lobby.join({ id: 'bo' })]);
  const [{ id }, ticket] = [await matchOf(lobby, 'ada'), await admit(plugin, 'cy')];
  const { run, commands } = plugin.context;
  await run((tx) => {
    commands.cancel(tx, id, { reason: 'again', requeue: true });
    commands.enqueue(tx, ticket);
  });
  expect(idsOf(await matchOf(lobby, 'ada'))).toEqual(['ada', 'bo']);
  expect(await lobby.locate('cy')).toMatchObject({ state: 'queued' });
});

it('undoes a hook that throws, reports it, and still starts the match and tells other plugins', async () => {
  const started = [];
  const broken = pluginWith((commands) => ({
    onMatchStart(tx, { id }) {
      commands.cancel(tx, id, { reason: 'half done' });
      throw new Error('a bug');
    },
  }));
  const other = pluginWith(
    () => ({ onMatchStart: (_tx, { state }) => void started.push(state) }),
    'other',
  );
  const lobby = memoryWorld().open({ capacity: 1, plugins: [broken, other] });
  const errors = heard(lobby, 'error');
  await lobby.join({ id: 'ada' });
  expect(await lobby.locate('ada')).toMatchObject({ state: 'in-match' });
  expect(started).toEqual(['running']);
  expect(errors).toMatchObject([
    {
      code: 'PLUGIN_FAILED',
      message: expect.stringContaining('onMatchStart of the plugin "rules" threw: a bug'),
    },
  ]);
});

it('lets players wait again when the plugin that should launch their match throws', async () => {
  const launch = () => {
    throw new Error('a bug');
  };
  const plugin = pluginWith(() => ({ launches: { modes: ['default'], launch } }));
  const lobby = memoryWorld().open({ capacity: 1, plugins: [plugin] });
  const [errors, cancelled] = [heard(lobby, 'error'), heard(lobby, 'match:cancelled')];
  await lobby.enqueue({ id: 'ada' });
  expect(await lobby.locate('ada')).toMatchObject({ state: 'queued' });
  expect(cancelled).toMatchObject([{ reason: 'launch-failed' }]);
  expect(errors).toMatchObject([{ code: 'PLUGIN_FAILED' }]);
});

it('spreads hooks that set each other off over several commits, and loses none', async () => {
  const ROUNDS = 1500;
  const counts = { name: 'rules:counts' };
  const plugin = pluginWith((commands) => ({
    onMatchStart: (tx, { id }) => commands.cancel(tx, id, { reason: 'again' }),
    onMatchEnd(tx) {
      tx.put(counts, '', (tx.get(counts, '') ?? 0) + 1);
      if (tx.get(counts, '') < ROUNDS) commands.enqueue(tx, ticket);
    },
  }));
  const { open, clock } = memoryWorld();
  const lobby = open({ capacity: 1, plugins: [plugin] });
  const count = () => plugin.context.run((tx) => tx.get(counts, ''));
  const ticket = await admit(plugin, 'ada');
  await lobby.enqueue({ id: 'ada' });
  expect(await count()).toBeLessThan(ROUNDS);
  await clock.advance(10);
  expect(await count()).toBe(ROUNDS);
});

it('refuses a transaction from another lobby', async () => {
  const [here, there] = [pluginWith(() => ({})), pluginWith(() => ({}))];
  for (const plugin of [here, there]) memoryWorld().open({ capacity: 2, plugins: [plugin] });
  await expect(
    there.context.run((tx) => here.context.commands.has(tx, 'ada')),
  ).rejects.toMatchObject({ code: 'PLUGIN_FAILED' });
});

const IDS = many(7).map(({ id }) => id);
const HOOKS = ['launch', 'onMatchStart', 'onMatchEnter', 'onMatchRelease', 'onMatchEnd'];

/** Each gets the commands, a transaction, and what it may act on: a match, a player and two tickets. */
const PLUGIN_COMMANDS = {
  cancel: (commands, tx, { matchId }) => commands.cancel(tx, matchId, { reason: 'test' }),
  requeue: (commands, tx, { matchId }) =>
    commands.cancel(tx, matchId, { reason: 'test', requeue: true }),
  release: (commands, tx, { matchId }) => commands.release(tx, matchId),
  launch: (commands, tx, { matchId }) => commands.launch(tx, matchId, 'here'),
  confirm: (commands, tx, { matchId }) => commands.confirm(tx, matchId),
  enqueue: (commands, tx, { tickets }) => commands.enqueue(tx, tickets[0]),
  startMatch: (commands, tx, { tickets }) =>
    commands.startMatch(tx, { tickets, teams: tickets.map(idsOf) }),
  remove: (commands, tx, { playerId }) => commands.remove(tx, playerId, { reason: 'left' }),
  noShow: (commands, tx, { playerId }) => commands.remove(tx, playerId, { reason: 'no-show' }),
  emit: (commands, tx) => commands.emit(tx, 'rules:note', null),
};

const CALLS = {
  enqueue: (lobby, id) => lobby.enqueue({ id }),
  accept: (lobby) => Promise.allSettled(IDS.map((id) => lobby.act(id, { type: 'accept' }))),
  abandon: (lobby, id) => lobby.abandon(id),
  finish: async (lobby, id) => lobby.finish(await matchIdOf(lobby, id)),
  release: async (lobby, id) => lobby.release(await matchIdOf(lobby, id)),
  requeue: async (lobby, id) => lobby.cancel(await matchIdOf(lobby, id), { requeue: true }),
  tick: (lobby) => lobby.tick(),
};

const matchIdOf = async (lobby, id) => (await lobby.locate(id))?.match?.id ?? 'none';

const MODES = {
  placed: { capacity: 2 },
  scarce: { capacity: 2, rooms: 1, maxRooms: 1 },
  searched: { capacity: 2, strategy: allOf(skillWindow()) },
  staged: { capacity: 2, stages: [readyCheck()] },
  backfilled: { capacity: 3, backfill: true },
  dropIn: { capacity: 3, dropIn: true },
};

const keyOf = (record) => fc.constantFrom(...Object.keys(record));
const player = fc.nat(IDS.length - 1);
const scripts = fc.record({
  mode: keyOf(MODES),
  // A command is about the hook's own match, or else the one that the player is in.
  reactions: fc.array(
    fc.record({
      hook: fc.constantFrom(...HOOKS),
      command: keyOf(PLUGIN_COMMANDS),
      isOwnMatch: fc.boolean(),
      player,
    }),
    { minLength: 1, maxLength: 6 },
  ),
  calls: fc.array(fc.tuple(fc.oneof(fc.constant('enqueue'), keyOf(CALLS)), player), {
    minLength: 10,
    maxLength: 40,
  }),
});

it('keeps the guarantees whichever command is called from whichever hook', async () => {
  const tried = new Set();
  const property = fc.asyncProperty(scripts, async ({ mode, reactions, calls }) => {
    // Few enough that every chain of hooks ends.
    let budget = 0;
    const plugin = pluginWith((commands) => {
      const hookNamed = (name) => (tx, match) => {
        for (const { hook, command, isOwnMatch, player } of reactions) {
          if (hook !== name || budget-- <= 0) continue;
          const playerId = IDS[player];
          const matchId = isOwnMatch
            ? match.id
            : (commands.playerStatus(tx, playerId).matchId ?? 'none');
          try {
            PLUGIN_COMMANDS[command](commands, tx, {
              matchId,
              playerId,
              tickets: [tickets[player], tickets.at(player - 1)],
            });
          } catch (error) {
            if (!(error instanceof LobbyError)) throw error;
          }
          tried.add(`${command} in ${hook}`);
          // Any throw from these is reported, and fails the test.
          for (const id of IDS) commands.locate(tx, id);
        }
      };
      const { launch, ...hooks } = Object.fromEntries(HOOKS.map((name) => [name, hookNamed(name)]));
      return { ...hooks, launches: { modes: ['default'], launch } };
    });
    const clock = manualClock();
    const lobby = createLobby({ ...MODES[mode], plugins: [plugin], clock });
    const [events, errors] = [recordEvents(lobby), heard(lobby, 'error')];
    const tickets = await Promise.all(IDS.map((id) => admit(plugin, id)));
    const asked = IDS.map((id) => ({ name: 'enqueue', outcome: 'refused', playerIds: [id] }));
    for (const [name, at] of calls) {
      budget = 12;
      await CALLS[name](lobby, IDS[at]).catch((error) => expect(error).toBeInstanceOf(LobbyError));
      await checkGuarantees(lobby, { events, calls: asked });
      await clock.advance(400);
    }
    await lobby.close();
    expect(errors).toEqual([]);
  });
  await fc.assert(property, { seed: 14, numRuns: Number(process.env.RUNS ?? 400) });
  expect(tried.size).toBe(HOOKS.length * Object.keys(PLUGIN_COMMANDS).length);
});
