import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allOf, skillWindow } from '../index.js';
import { DUEL, modeOf, names, search, ticket, viewOf } from './scenes.fixture.js';

const from = (id, regions?) => ticket({ id }, 0, { regions });

describe('a ticket’s regions, without latencyRegion', () => {
  it('keep apart tickets that share none, and explain it', () => {
    const tickets = [from('a', ['eu']), from('b', ['us'])];
    expect(search(skillWindow(), DUEL, tickets).matches).toEqual([]);
    expect(skillWindow().explain(tickets[0], viewOf(DUEL, tickets))).toMatchObject({
      compatible: 0,
      limitingRule: 'regions',
    });
  });

  it('are served by those who play anywhere, and name the match’s region', () => {
    const tickets = [from('a'), from('b'), from('c', ['eu']), from('d', ['us'])];
    const { matches } = search(skillWindow(), DUEL, tickets);
    expect(matches.map(({ region }) => region).sort()).toEqual(['eu', 'us']);
  });

  it('always have the match’s region in common', () => {
    const lists = fc.option(fc.subarray(['eu', 'us', 'asia'], { minLength: 1 }), {
      nil: undefined,
    });
    const holds = fc.property(fc.array(lists, { maxLength: 12 }), (all) => {
      const tickets = all.map((regions, at) => from(`p${at}`, regions));
      const { matches } = search(skillWindow(), modeOf(3), tickets);
      for (const { tickets: seated, region } of matches) {
        for (const { regions } of seated) if (regions) expect(regions).toContain(region);
      }
      const fills = (name) => all.filter((list) => list?.includes(name) ?? true).length >= 3;
      expect(matches.length > 0).toBe(['eu', 'us', 'asia'].some(fills));
    });
    fc.assert(holds, { seed: 1, numRuns: 200 });
  });

  it.each([
    ['eu', [from('us', ['us']), from('any')], ['any']],
    ['eu', [from('us', ['us']), from('eu', ['eu'])], ['eu']],
    [undefined, [from('us', ['us']), from('any')], ['any']],
  ])('hold in backfill of a match in %s', (region, tickets, joined) => {
    const openings = [{ roomId: 'r', teams: [[from('in')], []], free: [0, 1], region }];
    const { matches } = search(skillWindow(), DUEL, tickets, { openings, roomsAvailable: 0 });
    expect(matches.map(names)).toEqual([joined]);
  });

  it('narrow what a rule of one’s own offers', () => {
    const strategy = allOf({ name: 'sites', regions: () => ['eu', 'us'] });
    expect(search(strategy, DUEL, [from('a'), from('b', ['us'])]).matches[0].region).toBe('us');
  });
});
