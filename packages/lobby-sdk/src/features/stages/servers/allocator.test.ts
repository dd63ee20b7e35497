import { expect, it, vi } from 'vitest';
import { server, withPool } from '../../../../../../test/server-fixtures.js';
import { cluster, fill, idsOf } from '../../../../../../test/stage-fixtures.js';

it('bursts to servers of its own when the pool is full, with the same tokens, and releases them', async () => {
  const world = cluster();
  const release = vi.fn();
  const allocate = async (match, { free }) =>
    free.length > 0 ? undefined : { serverId: 'pod', connection: { pod: match.id } };
  const { lobby, pool, arrive, offersOf } = withPool(world, { allocator: { allocate, release } });
  await pool.register(server('own'));
  const first = await fill(lobby, 'a', 'b');
  await world.clock.advance(0);
  const second = await fill(lobby, 'c', 'd');
  await world.clock.advance(0);
  expect(await offersOf('own')).toEqual([first.id]);
  expect((await arrive('c')).match.connection).toEqual({ pod: second.id });
  await lobby.finish(second.id);
  await world.clock.advance(0);
  expect(release.mock.calls).toMatchObject([[second.id, { serverId: 'pod' }]]);
});

it('chooses among registered servers, and is asked again when its choice is taken or declines', async () => {
  const world = cluster();
  const allocate = (_match, { free }) => (free.length ? { serverId: free.at(-1).id } : undefined);
  const { lobby, pool, offersOf } = withPool(world, { allocator: { allocate } });
  for (const id of ['s1', 's2', 's3']) await pool.register(server(id));
  await Promise.all([...'abcd'].map((id) => lobby.enqueue({ id })));
  await world.clock.advance(0);
  expect(idsOf((await pool.list()).filter(({ used }) => used === 1))).toEqual(['s2', 's3']);
  const [id] = await offersOf('s3');
  await pool.decline('s3', id);
  await world.clock.advance(0);
  expect(await offersOf('s1')).toEqual([id]);
});

it.each([
  ['throws', () => Promise.reject(new Error('no quota'))],
  ['names an unknown server', () => ({ serverId: 'nowhere' })],
  ['answers nonsense', () => 'pod-1'],
])('lets the players wait again if it keeps on as it %s', async (_how, allocate) => {
  const world = cluster();
  const { lobby } = withPool(world, { allocator: { allocate } });
  const { id } = await fill(lobby, 'a', 'b');
  await world.clock.advance(30_000);
  expect(await lobby.getMatch(id)).toMatchObject({ reason: 'no-server' });
  expect((await lobby.locate('a')).state).toBe('queued');
  expect(new Set(world.errors)).toEqual(new Set(['ALLOCATOR_FAILED']));
  expect(world.errors.length).toBeGreaterThan(1);
});

it('is aborted when its match is cancelled', async () => {
  const world = cluster();
  const allocate = vi.fn(() => new Promise(() => {}));
  const { lobby } = withPool(world, { allocator: { allocate } });
  const { id } = await fill(lobby, 'a', 'b');
  await world.clock.advance(0);
  await lobby.cancel(id);
  await world.clock.advance(0);
  expect(allocate.mock.calls[0][1].signal.aborted).toBe(true);
});

it('gives a match the server that it lost a race for, once that is free again', async () => {
  const world = cluster();
  const allocate = (_match, { free }) => (free.length ? { serverId: free[0].id } : undefined);
  const { lobby, pool, offersOf } = withPool(world, { allocator: { allocate } });
  await pool.register(server('only'));
  await Promise.all([...'abcd'].map((id) => lobby.enqueue({ id })));
  await world.clock.advance(0);
  await lobby.cancel((await offersOf('only'))[0]);
  expect(await offersOf('only')).toHaveLength(1);
});
