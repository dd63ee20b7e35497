import { allOf, latencyRegion, partyRules, roleQueue, skillWindow } from '@lobby-sdk/strategies';
import { expect, it } from 'vitest';
import { heard, many, onEachStore } from './world.js';

const ids = (players) => players.map(({ id }) => id).sort();

onEachStore('fair matches', (makeWorld) => {
  function open(options) {
    const world = makeWorld();
    const lobby = world.open({ strategy: skillWindow(), ...options });
    const enqueue = (...who) => Promise.all(who.map((one) => lobby.enqueue(one)));
    return { ...world, lobby, matches: heard(lobby, 'match:started'), enqueue };
  }

  it('keeps a duo on one team against two solos', async () => {
    const { lobby, matches, enqueue } = open({ capacity: 4, teams: 2 });
    await enqueue({ id: 'x' }, [{ id: 'a' }, { id: 'b' }], { id: 'y' });
    await lobby.tick();
    expect(matches[0].teams.map(ids).sort()).toEqual([
      ['a', 'b'],
      ['x', 'y'],
    ]);
  });

  it('matches a player who arrives 100 ticks later on the next tick', async () => {
    const { lobby, clock, matches, enqueue } = open({ capacity: 2 });
    await enqueue({ id: 'early' });
    for (let tick = 0; tick < 100; tick++) {
      await clock.advance(250);
      await lobby.tick();
    }
    await enqueue({ id: 'late' });
    await lobby.tick();
    expect(matches.map(({ players }) => ids(players))).toEqual([['early', 'late']]);
  });

  it('matches a gap of 300 by itself once both windows allow it', async () => {
    const { clock, matches, enqueue } = open({ capacity: 2 });
    await enqueue({ id: 'a', rating: 1500 });
    await clock.advance(10_000);
    await enqueue({ id: 'b', rating: 1800 });
    await clock.advance(59_900);
    expect(matches).toEqual([]);
    await clock.advance(500);
    expect(matches[0].quality).toMatchObject({ spread: 300, forced: false });
  });

  it('marks a match that the clock forced', async () => {
    const { clock, matches, enqueue } = open({ capacity: 2 });
    await enqueue({ id: 'a', rating: 1000 }, { id: 'b', rating: 2500 });
    await clock.advance(120_500);
    expect(matches[0].quality).toMatchObject({ spread: 1500, forced: true });
  });

  it('never matches a ticket that was cancelled between proposal and commit', async () => {
    let leaving;
    const inner = skillWindow();
    const strategy = {
      name: 'interrupted',
      *search(view) {
        const proposals = [...inner.search(view)].filter(Boolean);
        if (proposals.length > 0) leaving ??= lobby.leave('b');
        yield* proposals;
      },
    };
    const { lobby, matches, errors, enqueue } = open({ capacity: 2, strategy });
    await enqueue({ id: 'a' }, { id: 'b' });
    await lobby.tick();
    expect(await leaving).toBe(true);
    expect(matches).toEqual([]);
    await enqueue({ id: 'c' });
    await lobby.tick();
    expect(matches.map(({ players }) => ids(players))).toEqual([['a', 'c']]);
    expect(errors).toEqual([]);
  });

  it('gives one match to a ticket whose two modes fill on the same tick', async () => {
    const { lobby, matches } = open({ modes: { duel: { capacity: 2 }, race: { capacity: 2 } } });
    await lobby.enqueue({ id: 'both' }, { mode: ['duel', 'race'] });
    await lobby.enqueue({ id: 'duellist' }, { mode: 'duel' });
    await lobby.enqueue({ id: 'racer' }, { mode: 'race' });
    await lobby.tick();
    expect(matches.map(({ players }) => ids(players))).toEqual([['both', 'duellist']]);
    expect((await lobby.locate('racer')).state).toBe('queued');
  });

  const proposing = (propose) => ({
    name: 'broken',
    *search({ tickets }) {
      yield propose(tickets);
    },
  });
  it.each([
    ['throws', proposing(() => JSON.parse('{'))],
    ['repeats a ticket', proposing(([first]) => ({ tickets: [first, first] }))],
    ['invents a ticket', proposing(([a, b]) => ({ tickets: [a, { ...b, id: 'made up' }] }))],
    ['proposes a number', proposing(() => 7)],
    ['has a rule that throws', allOf({ name: 'broken', window: () => JSON.parse('{') })],
  ])('reports a strategy that %s, and harms no ticket', async (_, strategy) => {
    const { lobby, matches, errors, enqueue } = open({ capacity: 2, strategy });
    const tickets = await enqueue({ id: 'a' }, { id: 'b' });
    await lobby.tick();
    expect(errors[0].message).toContain('broken');
    expect(matches).toEqual([]);
    for (const ticket of tickets) {
      expect(await lobby.locate(ticket.players[0].id)).toMatchObject({ state: 'queued', ticket });
    }
  });

  const ranked = {
    capacity: 4,
    teams: 2,
    backfill: true,
    strategy: allOf(
      skillWindow(),
      latencyRegion(),
      roleQueue({ tank: 1, damage: 1 }),
      partyRules({ maxGap: 500 }),
    ),
  };
  const player = (id, role, rest) => ({ id, roles: [role], pings: { eu: 30, us: 45 }, ...rest });
  const four = ['t1', 't2', 'd1', 'd2'].map((id) => player(id, id[0] === 't' ? 'tank' : 'damage'));

  it('says where to play and who plays what, and backfills the seat that a player left', async () => {
    const { lobby, matches, errors, enqueue } = open(ranked);
    await enqueue(...four);
    await lobby.tick();
    const [{ id, teams, region, roles }] = matches;
    expect(region).toBe('eu');
    expect(roles).toEqual({ t1: 'tank', t2: 'tank', d1: 'damage', d2: 'damage' });

    await lobby.abandon('t2');
    await enqueue(player('wrong', 'damage'), player('t2', 'tank'), player('sub', 'tank'));
    await lobby.tick();
    const match = await lobby.getMatch(id);
    expect(match).toMatchObject({ backfilled: ['sub'], roles: { sub: 'tank' } });
    expect(ids(match.teams[teams.findIndex((team) => ids(team).includes('t2'))])).toContain('sub');
    expect(errors).toEqual([]);
  });

  it('offers no seat once the game has closed backfill', async () => {
    const { lobby, matches, enqueue } = open(ranked);
    await enqueue(...four);
    await lobby.tick();
    await lobby.abandon('t2');
    await lobby.closeBackfill(matches[0].id);
    await enqueue(player('sub', 'tank'));
    await lobby.tick();
    expect((await lobby.locate('sub')).state).toBe('queued');
  });

  it('refuses at once, with the reason, a ticket that could never be matched', async () => {
    const { lobby } = open(ranked);
    await expect(lobby.join(player('far', 'tank', { pings: { eu: 400 } }))).rejects.toThrow(
      /cutoff/,
    );
    const boosting = [player('a', 'tank', { rating: 2400 }), player('b', 'damage')];
    await expect(lobby.join(boosting)).rejects.toThrow(/more than 500 apart$/);
  });

  it('finds the region of a party that fills the room', async () => {
    const { lobby, matches, errors } = open(ranked);
    await lobby.join(four, { regions: ['us'] });
    expect(matches[0]).toMatchObject({ region: 'us', rated: false });
    expect(errors).toEqual([]);
  });

  it('starts a late match with everyone who fits', async () => {
    const late = { capacity: 10, teams: 2, minPlayers: 4, startAfterMs: 30_000 };
    const { clock, matches, enqueue } = open(late);
    await enqueue(...[...'abcdefg'].map((id) => ({ id })));
    await clock.advance(29_000);
    expect(matches).toEqual([]);
    await clock.advance(1500);
    expect(matches[0].teams.map((team) => team.length).sort()).toEqual([3, 4]);
  });

  it('explains a wait as data and as a sentence', async () => {
    const { lobby, clock, enqueue } = open(ranked);
    await enqueue(four[0], four[2], player('strong', 'tank', { rating: 2000 }));
    await clock.advance(12_000);
    const explanation = await lobby.explain('t1');
    expect(explanation).toMatchObject({
      waitedMs: 12_000,
      window: 100,
      pingMs: 100,
      compatible: 1,
      needed: 3,
      limitingRule: 'skillWindow',
      relaxesAt: clock.now() + 3000,
    });
    expect(explanation.message).toContain('skillWindow');
  });

  it.each([
    [{ capacity: 10, minPlayers: 4, startAfterMs: 30_000 }, 'it may start with 4 in 20 s'],
    [{ capacity: 10, teams: 2, minPlayers: 1, startAfterMs: 30_000 }, 'with 3 on even teams'],
    [{ capacity: 6, teams: 2 }, 'of 4 needed; they do not yet make teams that every rule allows'],
  ])('tells three duos in %j that %s', async (options, clause) => {
    const { lobby, clock, enqueue } = open(options);
    await enqueue(many(2, 'a'), many(2, 'b'), many(2, 'c'));
    await clock.advance(10_000);
    expect((await lobby.explain('a0')).message).toContain(clause);
  });

  it('tells of a free seat in a running match', async () => {
    const { lobby, enqueue } = open({ capacity: 2, backfill: true });
    await enqueue(...many(2), { id: 'pro', rating: 2900 });
    await lobby.tick();
    expect((await lobby.explain('pro')).message).not.toContain('running match');
    await lobby.abandon('p0');
    expect((await lobby.explain('pro')).message).toContain('a running match has a seat');
  });

  it('reads a long queue once a second for all who ask, and again when it changes much', async () => {
    let reads = 0;
    const counting = { name: 'counting', pools: () => (reads++, ['all']) };
    const strategy = allOf(skillWindow(), counting);
    const { lobby, clock, enqueue } = open({ capacity: 1000, strategy, background: false });
    await enqueue(...many(300));
    for (const { id } of many(50)) expect((await lobby.explain(id)).compatible).toBe(299);
    expect(reads).toBe(300 + 50);

    await clock.advance(500);
    await enqueue({ id: 'late' });
    expect(await lobby.explain('late')).toMatchObject({
      compatible: 300,
      relaxesAt: clock.now() + 15_000,
    });
    await clock.advance(500);
    expect((await lobby.explain('p0')).compatible).toBe(300);
    await enqueue(...many(100, 'more'));
    expect((await lobby.explain('p0')).compatible).toBe(400);
  });
});
