import { expect, it, vi } from 'vitest';
import {
  failure,
  heard,
  idsOf,
  inTurn,
  many,
  matchOf,
  onEachStore,
  players,
} from '../../../../../test/world.js';

onEachStore('matches', (world) => {
  async function started(options = {}) {
    const made = world();
    const lobby = made.open({ capacity: 2, ...options });
    await inTurn(lobby.join, many(options.capacity ?? 2));
    return { ...made, lobby, match: await matchOf(lobby, 'p0') };
  }

  it('finishes once, from any process', async () => {
    const { lobby, match, open } = await started();
    const finished = heard(lobby, 'match:finished');
    const other = open({ capacity: 2 });
    expect((await failure(other.finish(match.id, { ranks: [1] }))).message).toContain(
      'result.ranks',
    );
    await Promise.all(
      [lobby, other, other].map((each) => each.finish(match.id, { ranks: [2, 1] })),
    );
    expect((await failure(lobby.finish(match.id, { ranks: [1, 2] }))).code).toBe('RESULT_CONFLICT');
    expect((await failure(lobby.cancel(match.id))).code).toBe('MATCH_FINISHED');
    expect((await failure(lobby.finish('nothing'))).code).toBe('MATCH_NOT_FOUND');
    expect(finished).toMatchObject([{ id: match.id, rated: true, result: { ranks: [2, 1] } }]);
    expect((await other.locate('p0')).state).toBe('post-match');
  });

  it('keeps a ticket’s age when its match is cancelled', async () => {
    const { lobby, match, clock } = await started();
    const { ticket } = await lobby.locate('p0');
    await clock.advance(3 * 3_600_000);
    await lobby.cancel(match.id, { requeue: true });
    const again = await lobby.locate('p0');
    expect(again.ticket).toMatchObject({ id: ticket.id, enqueuedAt: ticket.enqueuedAt });
    expect(again.match.id).not.toBe(match.id);
    expect((await failure(lobby.finish(match.id))).code).toBe('MATCH_CANCELLED');
  });

  it('cancels a match that is never finished, and forgets it later', async () => {
    const { lobby, match, clock } = await started();
    const cancelled = heard(lobby, 'match:cancelled');
    const idle = lobby.idle();
    await clock.advance(24 * 3_600_000);
    await idle;
    expect(cancelled).toMatchObject([{ id: match.id, reason: 'expired' }]);
    expect((await lobby.getMatch(match.id)).state).toBe('cancelled');
    await clock.advance(600_000);
    expect(await lobby.getMatch(match.id)).toBeUndefined();
  });

  it('keeps a leaver in the teams, and frees them to queue again', async () => {
    const { lobby, match } = await started({ capacity: 3 });
    expect((await failure(lobby.leave('p1'))).code).toBe('MATCH_IN_PROGRESS');
    expect(await lobby.abandon('p1')).toBe(true);
    expect((await lobby.join({ id: 'p1' })).roomId).not.toBe(match.roomId);
    await lobby.finish(match.id, { ranks: [1, 3, 2] });
    expect(await lobby.getMatch(match.id)).toMatchObject({ players: many(3), abandoned: ['p1'] });
    expect((await lobby.locate('p1')).state).toBe('seated');
  });

  it('backfills the leaver’s team with somebody else, until backfill is closed', async () => {
    const { lobby, match } = await started({ capacity: 4, teams: 2, backfill: true });
    const [leaver, mate] = match.teams[1];
    await lobby.abandon(leaver.id);
    expect((await lobby.join(leaver)).roomId).not.toBe(match.roomId);
    await lobby.join({ id: 'sub' });
    expect(await lobby.getMatch(match.id)).toMatchObject({
      teams: [match.teams[0], [leaver, mate, { id: 'sub' }]],
      backfilled: ['sub'],
    });
    await lobby.closeBackfill(match.id);
    await lobby.abandon('sub');
    expect((await lobby.join({ id: 'next' })).roomId).not.toBe(match.roomId);
  });

  it('runs onMatch on one process, and gives every process what it returned', async () => {
    const { open, clock } = world();
    const onMatch = vi.fn(async ({ id }) => ({ url: `game/${id}` }));
    const workers = [open({ capacity: 2, onMatch }), open({ capacity: 2, onMatch })];
    await Promise.all(workers.map((worker) => worker.status()));
    const api = open({ capacity: 2, background: false });
    await api.join(players('a', 'b'));
    await Promise.all(workers.map((worker) => worker.tick()));
    await clock.advance(0);
    const { state, match } = await api.locate('a');
    expect([state, match.connection]).toEqual(['in-match', { url: `game/${match.id}` }]);
    expect(onMatch).toHaveBeenCalledOnce();
  });

  it.each([
    ['throws', () => Promise.reject(new Error('no servers')), 'LAUNCH_FAILED', 3000],
    ['hangs', () => new Promise(() => {}), 'LAUNCH_TIMEOUT', 93_000],
  ])('requeues with age and a pause when onMatch %s', async (_how, behave, code, givesUpMs) => {
    const onMatch = vi.fn(behave);
    const { lobby, match, clock, errors } = await started({ onMatch });
    const cancelled = heard(lobby, 'match:cancelled');
    await clock.advance(givesUpMs);
    expect(cancelled).toMatchObject([{ id: match.id, reason: 'launch-failed' }]);
    expect(errors.map((error) => error.code)).toEqual([code, code, code]);
    expect(onMatch.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([true, true, true]);
    expect(await lobby.locate('p0')).toMatchObject({
      state: 'queued',
      ticket: { enqueuedAt: match.startedAt },
    });

    onMatch.mockImplementation(() => 'up');
    await clock.advance(6000);
    expect((await matchOf(lobby, 'p0')).connection).toBe('up');
    expect(onMatch).toHaveBeenCalledTimes(4);
  });

  it('awaits an onMatch that returns a lazy query', async () => {
    const { lobby, clock } = await started({
      onMatch: () => ({ then: (resolve) => resolve('ran') }),
    });
    await clock.advance(0);
    expect((await matchOf(lobby, 'p0')).connection).toBe('ran');
  });

  it('slows down a game that requeues every match at once', async () => {
    const { open, clock } = world();
    const onMatch = vi.fn(({ id }) => lobby.cancel(id, { requeue: true }));
    const lobby = open({ capacity: 1, onMatch });
    await lobby.join({ id: 'a' });
    await clock.advance(2500);
    expect(onMatch).toHaveBeenCalledTimes(6);
  });

  it('locates a released player in the match that they were released from', async () => {
    const { lobby, match } = await started();
    await lobby.finish(match.id);
    await inTurn(lobby.join, many(2));
    const { id } = await matchOf(lobby, 'p0');
    await lobby.release(id);
    expect(await lobby.locate('p0')).toMatchObject({
      state: 'post-match',
      match: { id, state: 'released' },
    });
  });

  it('does not requeue what is left of a party if it fits no team', async () => {
    const lobby = world().open({ capacity: 4, teams: 2 });
    await lobby.join(many(4));
    await lobby.abandon('p3');
    await lobby.cancel((await matchOf(lobby, 'p0')).id, { requeue: true });
    expect(await lobby.locate('p0')).toEqual({ state: 'removed', reason: 'cancelled' });
  });

  it('bounds onMatch, and pauses new matches behind a backlog without timing them out', async () => {
    const { open, clock, errors } = world();
    const launching = [];
    const onMatch = () => new Promise((resolve) => launching.push(resolve));
    const lobby = open({
      capacity: 1,
      onMatch,
      launch: { concurrency: 2, backlog: 6, timeoutMs: 1000 },
    });
    await inTurn(lobby.enqueue, many(10));
    expect((await lobby.status()).waiting).toBe(4);
    for (let round = 0; round < 5; round++) {
      await clock.advance(900);
      expect(launching).toHaveLength(2);
      for (const launched of launching.splice(0)) launched();
    }
    await clock.advance(0);
    expect(errors).toEqual([]);
    expect((await lobby.status()).rooms.flatMap(idsOf)).toHaveLength(10);
  });
});
