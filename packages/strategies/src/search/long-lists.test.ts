import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allOf, latencyRegion, preferTeammates, skillWindow } from '../index.js';
import { DUEL, modeOf, names, search, ticket, viewOf } from './scenes.fixture.js';

const FIVES = modeOf([5, 5], { minPlayers: 6, startAfterMs: 1000 });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const listOf = (prefix) => times(256, (nth) => `${prefix}${nth}`);
const rotated = (list, by) => [...list.slice(by % 256), ...list.slice(0, by % 256)];
const from = (id, regions?, waitedMs = 0, rating = 1500) =>
  ticket({ id, rating }, waitedMs, { regions });

/** A pass pauses after a fixed amount of work, so its pauses measure that work. */
const pausesIn = (strategy, tickets) =>
  [...strategy.search(viewOf(FIVES, tickets))].filter((step) => !step).length;

describe('a ticket with 256 regions', () => {
  it('crowds out nobody else’s region', () => {
    const hogs = times(3, (at) => from(`hog${at}`, listOf(`${at}.`), 5000, 9000 * (at + 1)));
    const { matches } = search(skillWindow(), DUEL, [...hogs, from('eu', ['eu']), from('any')]);
    expect(matches.map(names)).toEqual([['any', 'eu']]);
    expect(matches[0].region).toBe('eu');
  });

  it('meets another in the last region of both their lists', () => {
    const tickets = ['a', 'b'].map((id) => from(id, listOf(id).with(255, 'far')));
    expect(search(skillWindow(), DUEL, tickets).matches[0].region).toBe('far');
  });

  it('adds little to the work of a pass', () => {
    const crowd = times(1000, (at) => from(`p${at}`, undefined, 0, 1000 + ((at * 7919) % 1000)));
    const usual = pausesIn(skillWindow(), crowd);
    expect(pausesIn(skillWindow(), [from('hog', listOf('r')), ...crowd])).toBeLessThan(usual + 5);
  });
});

describe('a ticket that plays anywhere', () => {
  it('is offered to every region that others name, however many there are', () => {
    const named = times(300, (at) => from(`named${at}`, [`r${at}`]));
    const anywhere = times(300, (at) => from(`any${at}`));
    expect(search(skillWindow(), DUEL, [...named, ...anywhere]).matches).toHaveLength(300);
  });

  it('takes the place of a later arrival in a region', () => {
    const tickets = [from('any', undefined, 5000), from('a', ['eu'], 10), from('b', ['eu'])];
    expect(search(skillWindow(), DUEL, tickets).matches.map(names)).toEqual([['a', 'any']]);
  });

  it('forces a match in a region once it is overdue, past a nearer ticket’s long list', () => {
    const tickets = [
      from('any', undefined, 200_000),
      from('hog', listOf('r'), 0, 1900),
      from('a', ['eu'], 0, 2500),
      from('b', ['us', 'eu'], 0, 3000),
    ];
    expect(search(skillWindow(), modeOf(3), tickets).matches.map(names)).toEqual([
      ['a', 'any', 'b'],
    ]);
  });

  it('starts a short match with those who name a region', () => {
    const mode = modeOf(4, { minPlayers: 2, startAfterMs: 1000 });
    const { matches } = search(skillWindow(), mode, [
      from('any', undefined, 1000),
      from('a', ['eu']),
    ]);
    expect(matches.map(({ region }) => region)).toEqual(['eu']);
  });
});

describe('tickets with long lists', () => {
  const shared = listOf('r');
  const pingsTo = (list) => Object.fromEntries(list.map((name, nth) => [name, nth / 8]));
  const everyRule = allOf(skillWindow(), latencyRegion(), preferTeammates());

  it.each([
    ['the same regions', skillWindow(), (at) => ({ regions: rotated(shared, at) })],
    [
      'regions of their own',
      skillWindow(),
      (at) => ({ regions: at % 2 ? listOf(`${at}.`) : undefined }),
    ],
    ['the same pings', everyRule, (at) => ({ pings: pingsTo(rotated(shared, at)) })],
    [
      'everything',
      everyRule,
      (at) => ({
        regions: shared,
        pings: pingsTo(rotated(shared, at)),
        avoid: listOf('p'),
        prefer: listOf('p'),
      }),
    ],
  ])('take work in proportion to their number, with %s', (_, strategy, make) => {
    const queueOf = (count) =>
      times(count, (at) => {
        const { regions, ...player } = make(at);
        return ticket({ id: `p${at}`, rating: 1000 + ((at * 7919) % 1000), ...player }, 200_000, {
          regions,
        });
      });
    expect(pausesIn(strategy, queueOf(1024))).toBeLessThan(6 * pausesIn(strategy, queueOf(256)));
  });

  it('are read a few at a time, by a pass and by an explanation', () => {
    let read = 0;
    const strategy = allOf({ name: 'counter', window: () => (read++, 0) });
    const tickets = times(2000, (at) => ticket({ id: `p${at}`, rating: 0, avoid: shared }));
    const view = viewOf(DUEL, tickets);
    strategy.search(view).next();
    expect(read).toBeLessThan(30);
    expect(strategy.explain(tickets[0], view).compatible).toBeGreaterThan(1900);
    expect(read).toBeLessThan(300);
  });

  it('are never seated outside their regions, in any kind of match', () => {
    const regions = fc.option(fc.shuffledSubarray(shared.slice(0, 12), { minLength: 1 }), {
      nil: undefined,
      freq: 3,
    });
    const entry = fc.record({
      regions,
      rating: fc.integer({ min: 1400, max: 1800 }),
      waitedMs: fc.constantFrom(0, 20_000, 200_000),
      platform: fc.constantFrom('pc', 'console'),
      crossPlay: fc.constantFrom(true, true, false),
    });
    const queues = fc.array(entry, { maxLength: 40, size: 'max' });
    const strategies = fc.constantFrom(skillWindow(), everyRule);
    const pings = pingsTo(shared.slice(0, 12));
    const mode = modeOf([2, 2], { minPlayers: 2, startAfterMs: 100_000 });
    const playing = ticket({ id: 'playing', pings });
    const openings = [{ roomId: 'room', teams: [[playing], []], free: [1, 2], region: 'r3' }];

    const property = fc.property(strategies, queues, (strategy, entries) => {
      const tickets = entries.map(({ regions, waitedMs, ...player }, at) =>
        ticket({ id: `p${at}`, pings, ...player }, waitedMs, { regions }),
      );
      const { matches } = search(strategy, mode, tickets, { openings });
      expect(new Set(matches.flatMap(names)).size).toBe(matches.flatMap(names).length);
      for (const { teams, region, roomId } of matches) {
        const players = teams.flat().map(({ players }) => players[0]);
        for (const { regions } of teams.flat())
          if (regions) expect(regions).toContain(roomId ? 'r3' : region);
        if (players.some(({ crossPlay }) => !crossPlay))
          expect(new Set(players.map(({ platform }) => platform)).size).toBe(1);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
