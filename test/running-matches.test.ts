import { priorityFirst, roleQueue, skillWindow } from '@lobby-sdk/strategies';
import { vote } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import { inTurn, many, matchOf, onEachStore, players } from './world.js';

onEachStore('a ticket whose match was called off', (world) => {
  async function requeuedAfter(playedMs, others, options = {}) {
    const { open, clock } = world();
    const lobby = open({ capacity: 2, strategy: skillWindow(), ...options });
    const [ticket] = await inTurn(lobby.enqueue, players('a', 'b'));
    await lobby.tick();
    await clock.advance(playedMs);
    await lobby.abandon('b');
    await inTurn(lobby.enqueue, others);
    await clock.advance(5000);
    await lobby.cancel((await matchOf(lobby, 'a')).id, { requeue: true });
    await lobby.tick();
    return { lobby, clock, ticket };
  }

  it('is not forced into a match by the time that it played', async () => {
    const { lobby, clock, ticket } = await requeuedAfter(300_000, [{ id: 'pro', rating: 2900 }]);
    expect(await lobby.locate('a')).toMatchObject({
      state: 'queued',
      ticket: { enqueuedAt: ticket.enqueuedAt, playedMs: 305_000 },
    });
    expect(await lobby.explain('a')).toMatchObject({ waitedMs: 0, window: 100 });
    await clock.advance(116_000);
    expect((await matchOf(lobby, 'a')).quality).toMatchObject({ forced: true, spread: 1400 });
    expect((await lobby.metrics()).modes[0].waitMs.p95).toBeLessThan(130_000);
  });

  it('is not forced into one by the time that its stages took', async () => {
    const stages = [vote({ options: ['x', 'y'], timeoutMs: 180_000 })];
    const { lobby } = await requeuedAfter(181_000, [{ id: 'pro', rating: 2900 }], { stages });
    expect(await lobby.explain('a')).toMatchObject({ waitedMs: 0, window: 100 });
  });

  it('keeps the wait that came before it entered the match late', async () => {
    const { open, clock } = world();
    const lobby = open({ capacity: 2, backfill: true, maxRooms: 1, strategy: skillWindow() });
    await inTurn(lobby.enqueue, players('a', 'b', 'late'));
    await clock.advance(100_000);
    await lobby.abandon('b');
    await lobby.tick();
    await clock.advance(7000);
    await lobby.abandon('a');
    await lobby.cancel((await matchOf(lobby, 'late')).id, { requeue: true });
    expect((await lobby.explain('late')).waitedMs).toBe(100_000);
  });

  it.each([priorityFirst(), skillWindow()])(
    'waits out startAfterMs under $name',
    async (strategy) => {
      const short = { capacity: 2, minPlayers: 1, startAfterMs: 60_000, strategy };
      const { lobby, clock } = await requeuedAfter(300_000, [], short);
      await clock.advance(59_000);
      expect(await matchOf(lobby, 'a')).toBeUndefined();
      await clock.advance(2000);
      expect(await matchOf(lobby, 'a')).toBeDefined();
    },
  );

  it('goes before those who came while it played', async () => {
    const { lobby } = await requeuedAfter(300_000, players('c', 'd'), { maxRooms: 1 });
    expect((await lobby.locate('a')).state).not.toBe('queued');
    expect((await lobby.locate('d')).state).toBe('queued');
  });

  it('does not keep an overdue ticket behind it from being forced', async () => {
    const { lobby, clock } = await requeuedAfter(300_000, []);
    await lobby.enqueue({ id: 'pro', rating: 2900 }, { priority: 119_000 });
    await clock.advance(3000);
    expect((await matchOf(lobby, 'pro')).quality.forced).toBe(true);
  });
});

onEachStore('a running match that takes players', (world) => {
  const twoTeams = { capacity: 4, teams: 2 };

  it('has its quality judged again, and stays forced once it was', async () => {
    const { open, clock } = world();
    const lobby = open({ ...twoTeams, backfill: true, strategy: skillWindow() });
    await inTurn(lobby.enqueue, [...many(4), { id: 'pro', rating: 2900 }]);
    await lobby.tick();
    await lobby.abandon('p0');
    await clock.advance(125_000);
    expect((await matchOf(lobby, 'pro')).quality).toMatchObject({ spread: 1400, forced: true });
    await lobby.abandon('pro');
    await lobby.enqueue({ id: 'even' });
    await lobby.tick();
    expect((await matchOf(lobby, 'even')).quality).toMatchObject({ spread: 0, forced: true });
  });

  it.each(['a', 'b', 'c', 'd', 'ab', 'ad', 'bc'])(
    'fills the right team and role when %s leave a party that played itself',
    async (leavers) => {
      const lobby = world().open({
        ...twoTeams,
        backfill: true,
        strategy: roleQueue({ x: 1, y: 1 }),
      });
      await lobby.join(players(...'abcd'));
      const { id } = await matchOf(lobby, 'a');
      await inTurn(lobby.abandon, [...leavers]);
      await inTurn(lobby.enqueue, many(leavers.length));
      await lobby.tick();
      const { teams, roles } = await lobby.getMatch(id);
      const cast = (team) => team.flatMap(({ id }) => (leavers.includes(id) ? [] : roles[id]));
      expect(teams.map((team) => cast(team).sort().join(''))).toEqual(['xy', 'xy']);
    },
  );

  for (const strategy of [priorityFirst(), skillWindow()]) {
    it.each([
      [1, 1],
      [2, 2],
    ])(`drops in from %i on one team under ${strategy.name}`, async (size, minPlayers) => {
      const { open, clock, errors } = world();
      const lobby = open({ ...twoTeams, dropIn: true, minPlayers, strategy });
      await lobby.enqueue(many(size));
      await clock.advance(1000);
      await lobby.enqueue({ id: 'next' });
      await clock.advance(1000);
      const { teams } = await matchOf(lobby, 'p0');
      expect([teams.map((team) => team.length), errors]).toEqual([[size, 1], []]);
    });

    it(`holds no seat from an older ticket, or in the wrong region, under ${strategy.name}`, async () => {
      const { open, clock } = world();
      const lobby = open({ capacity: 4, dropIn: true, maxRooms: 1, strategy });
      await inTurn((player) => lobby.enqueue(player, { regions: ['eu'] }), many(4));
      await lobby.tick();
      await inTurn(lobby.enqueue, [{ id: 'older' }, players('a', 'b', 'c')]);
      await clock.advance(20_000);
      await lobby.leave('p0');
      await clock.advance(2000);
      expect(await matchOf(lobby, 'older')).toBeDefined();

      await lobby.leave('a');
      await lobby.enqueue(players('a', 'b'), { regions: ['us'] });
      await clock.advance(20_000);
      await lobby.enqueue({ id: 'newer' });
      await lobby.leave('p1');
      await clock.advance(2000);
      expect(await matchOf(lobby, 'newer')).toBeDefined();
    });

    it(`holds seats for a party, and frees them if it leaves, under ${strategy.name}`, async () => {
      const { open, clock } = world();
      const lobby = open({ capacity: 4, dropIn: true, maxRooms: 1, strategy });
      const stateOf = async (id) => (await lobby.locate(id)).state;
      const replace = async (leaver, newcomer) => {
        await lobby.enqueue({ id: newcomer });
        await lobby.leave(leaver);
        await clock.advance(2000);
      };
      await inTurn(lobby.enqueue, many(4));
      await lobby.tick();
      await lobby.enqueue(players('a', 'b'));
      await clock.advance(15_000);
      await replace('p0', 'first');
      expect(await stateOf('first')).toBe('queued');
      await lobby.leave('a');
      await clock.advance(2000);
      expect(await stateOf('first')).not.toBe('queued');

      await lobby.enqueue(players('a', 'b'));
      await clock.advance(15_000);
      await replace('p1', 'second');
      await replace('p2', 'third');
      expect((await matchOf(lobby, 'a')).id).toBe((await matchOf(lobby, 'p3')).id);
    });
  }
});
