import { createLobby, defineJob, LobbyError } from 'lobby-sdk';
import { expect, it, vi } from 'vitest';
import { cluster, codeOf, fill, idsOf, onEachStore } from '../../../../../test/stage-fixtures.js';

onEachStore('a plugin’s setup', (start) => {
  it('gives it records, deadlines, jobs and events that outlive its process', async () => {
    const { open, clock } = start();
    const timeLimit = () => ({
      name: 'limit',
      setup({ commands }) {
        const job = defineJob({
          name: 'limit:ask',
          run: async () => 'overtime',
          onDone: (tx, reason, _payload, matchId) => {
            commands.cancel(tx, matchId, { reason });
            commands.emit(tx, 'limit:hit', matchId);
          },
        });
        const onDue = (tx, _at, matchId) => (
          tx.delete(table, matchId),
          tx.startJob(job, matchId, null)
        );
        const table = { name: 'limit:ends', deadline: { dueAt: (at) => at, onDue } };
        return {
          tables: [table],
          jobs: [job],
          onMatchStart: (tx, match) => tx.put(table, match.id, tx.now + 1000),
          onLocate: (tx, _id, location) =>
            void (location.plugins = { limit: tx.get(table, location.match?.id) }),
        };
      },
    });
    const [first, second] = [0, 1].map(() => open({ capacity: 2, plugins: [timeLimit()] }));
    const hit = vi.fn();
    second.on('limit:hit', hit);
    const { id } = await fill(first, 'a', 'b');
    await first.close();
    expect((await second.locate('a')).plugins).toEqual({ limit: clock.now() + 1000 });
    await clock.advance(1000);
    expect((await second.getMatch(id)).reason).toBe('overtime');
    expect(hit.mock.calls).toEqual([[id]]);
  });
});

it('reports a job’s onFail that throws, and tries the job again after a pause', async () => {
  const { open, clock } = cluster();
  const run = vi.fn(() => Promise.reject(new Error('down')));
  const onFail = vi.fn().mockImplementationOnce(() => {
    throw new LobbyError('MATCH_FINISHED', 'too late');
  });
  const job = defineJob({ name: 'flaky:call', attempts: 1, run, onFail });
  const setup = () => ({ jobs: [job], onMatchStart: (tx, { id }) => tx.startJob(job, id, null) });
  const lobby = open({ capacity: 1, plugins: [{ name: 'flaky', setup }] });
  const errors = [];
  lobby.on('error', ({ message }) => errors.push(message));
  await fill(lobby, 'a');
  await clock.advance(500);
  expect(errors).toEqual([expect.stringContaining('down'), expect.stringContaining('too late')]);
  await clock.advance(60_000);
  expect([run.mock.calls.length, onFail.mock.calls.length]).toEqual([2, 2]);
});

it('starts a match with given teams, and changes nothing when it refuses one', async () => {
  let context;
  const onClose = vi.fn();
  const lobby = cluster().open({
    capacity: 2,
    teams: 2,
    plugins: [{ name: 'cup', setup: (given) => ((context = given), { onClose }) }],
  });
  async function arrange(ids, teams) {
    const tickets = await Promise.all(
      ids.map((id) => context.admit([{ id }], { mode: 'default' })),
    );
    return context.run((tx) =>
      context.commands.startMatch(tx, { tickets, teams, region: 'eu', rated: true }),
    );
  }
  expect(await codeOf(arrange(['a', 'b'], [['a', 'b'], []]))).toBe('INVALID_ARGUMENT');
  expect(await codeOf(arrange(['a', 'b'], [['a'], ['c']]))).toBe('INVALID_ARGUMENT');
  expect(await codeOf(arrange(['a', 'a'], [['a'], ['a']]))).toBe('INVALID_ARGUMENT');
  expect(await codeOf(arrange([], []))).toBe('INVALID_ARGUMENT');
  const match = await lobby.getMatch(await arrange(['a', 'b'], [['b'], ['a']]));
  expect([match.teams.map(idsOf), match.region, match.rated]).toEqual([[['b'], ['a']], 'eu', true]);
  expect(await codeOf(arrange(['a', 'c'], [['a'], ['c']]))).toBe('ALREADY_JOINED');
  expect((await lobby.status()).rooms).toHaveLength(1);
  await lobby.close();
  expect(onClose).toHaveBeenCalledOnce();
});

it('keeps a plugin to names of its own', () => {
  const plugins = [{ name: 'mine', setup: () => ({ tables: [{ name: 'rooms' }] }) }];
  expect(() => createLobby({ capacity: 2, plugins })).toThrow(/must start with "mine:"/);
});
