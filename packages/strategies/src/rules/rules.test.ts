import { describe, expect, it } from 'vitest';
import {
  allOf,
  keepApart,
  latencyRegion,
  partyRules,
  platforms,
  preferTeammates,
  qualityWeights,
  roleQueue,
  skillWindow,
} from '../index.js';
import {
  DUEL,
  modeOf,
  names,
  NOW,
  search,
  solos,
  ticket,
  viewOf,
} from '../search/scenes.fixture.js';

const TRIO_ROLES = { tank: 1, damage: 1, support: 1 };

describe('skillWindow', () => {
  it('needs the spread to fit every member’s window', () => {
    const pair = (waitedMs) => [
      ticket({ id: 'a', rating: 1500 }, 70_000),
      ticket({ id: 'b', rating: 1800 }, waitedMs),
    ];
    expect(search(skillWindow(), DUEL, pair(59_999))).toMatchObject({
      matches: [],
      nextRunAt: NOW + 1,
    });
    const [match] = search(skillWindow(), DUEL, pair(60_000)).matches;
    expect(match.quality).toMatchObject({ spread: 300, forced: false, longestWaitMs: 70_000 });
  });

  it('counts priority as time waited', () => {
    const tickets = solos(1500, 1700).map((one) => ({ ...one, priority: 15_000 }));
    expect(search(skillWindow(), DUEL, tickets).matches).toHaveLength(1);
  });

  it('forces the nearest available after maxWaitMs, and says so', () => {
    const tickets = [ticket({ id: 'old', rating: 3000 }, 120_000), ...solos(1000, 1500, 1510)];
    const { matches } = search(skillWindow(), DUEL, tickets);
    expect(matches.map(names)).toEqual([['1510', 'old']]);
    expect(matches[0].quality.forced).toBe(true);
  });

  it('does not call a match forced when the windows allowed it', () => {
    const tickets = [ticket({ id: 'old', rating: 1550 }, 120_000), ...solos(1500)];
    expect(search(skillWindow(), DUEL, tickets).matches[0].quality.forced).toBe(false);
  });

  it('never exceeds maxSpread, nor a window that another rule set', () => {
    const tickets = [ticket({ id: 'old', rating: 2001 }, 500_000), ...solos(1500)];
    expect(search(skillWindow({ maxSpread: 501 }), DUEL, tickets).matches).toHaveLength(1);
    expect(search(skillWindow({ maxSpread: 500 }), DUEL, tickets).matches).toEqual([]);
    const strict = allOf(skillWindow(), { name: 'strict', window: () => 500 });
    expect(search(strict, DUEL, tickets).matches).toEqual([]);
  });

  it('widens the window of a player whose rating is unsure, and of nobody else', () => {
    const pair = (deviation) => [
      ticket({ id: 'a', rating: 1500, deviation: 350 }),
      ticket({ id: 'b', rating: 1800, deviation }),
    ];
    expect(search(skillWindow(), DUEL, pair(350)).matches).toHaveLength(1);
    expect(search(skillWindow(), DUEL, pair(60)).matches).toEqual([]);
  });

  it('sorts negative, fractional and huge ratings', () => {
    const tickets = solos(1e300, -0.5, -1e9, 7000.25, 0.5, -1e9 + 1, 7000.5, 1e300 * 2);
    const spreads = search(skillWindow(), DUEL, tickets).matches.map((m) => m.quality.spread);
    expect(spreads).toEqual([1, 1, 0.25]);
  });

  it.each([
    [{ schedule: [] }, /afterMs: 0/],
    [{ schedule: [0, 5, 5].map((afterMs) => ({ afterMs, window: 1 })) }, /order of time/],
    [{ schedule: [0, 5].map((afterMs) => ({ afterMs, window: 9 - afterMs })) }, /stricter/],
    [{ maxWaitMs: NaN }, /maxWaitMs/],
    [{ windows: 1 }, /windows/],
  ])('refuses the options %j', (options, message) => {
    expect(() => skillWindow(options)).toThrow(message);
  });
});

describe('latencyRegion', () => {
  const player = (id, pings, waitedMs, rest) => ticket({ id, pings }, waitedMs, rest);

  it('picks the region with the lowest worst ping', () => {
    const tickets = [
      player('a', { eu: 10, mid: 60, us: 95 }, 10_000),
      player('b', { eu: 90, mid: 70, us: 10 }, 10_000),
    ];
    const [match] = search(latencyRegion(), DUEL, tickets).matches;
    expect(match).toMatchObject({ region: 'mid', quality: { worstPingMs: 70 } });
  });

  it('starts at a player’s best region, and relaxes to the cutoff but not past it', () => {
    const found = (ping, waitedMs) =>
      search(latencyRegion(), DUEL, [
        player('a', { eu: 20, us: ping }, waitedMs),
        player('b', { us: 180 }),
      ]).matches.length;
    expect([found(120, 29_999), found(120, 30_000)]).toEqual([0, 1]);
    expect([found(250, 1e6), found(251, 1e6)]).toEqual([1, 0]);
  });

  it('judges a party by its worst member', () => {
    const party = ticket([
      { id: 'a', pings: { eu: 10, us: 45, constructor: 1 } },
      { id: 'b', pings: { eu: 300, us: 40 } },
    ]);
    const [match] = search(latencyRegion(), modeOf(2), [party]).matches;
    expect(match).toMatchObject({ region: 'us', quality: { worstPingMs: 45 } });
  });

  it('keeps to a ticket’s regions and the game’s', () => {
    const pings = { eu: 10, us: 40, moon: 1 };
    const tickets = [player('a', pings, 0, { regions: ['us'] }), player('b', pings)];
    expect(search(latencyRegion(), DUEL, tickets).matches[0].region).toBe('us');
    const hosted = latencyRegion({ regions: ['eu', 'us'] });
    expect(search(hosted, DUEL, [player('a', pings), tickets[1]]).matches[0].region).toBe('eu');
  });

  it('refuses a ticket with no usable region, unless told to use its nearest', () => {
    const far = player('far', { eu: 400, us: 300 });
    expect(latencyRegion().refuse(far, DUEL)).toMatch(/cutoff of 250 ms/);
    expect(latencyRegion().refuse(ticket({ id: 'mute' }), DUEL)).toMatch(/"mute" has no pings/);
    const lenient = latencyRegion({ beyondCutoff: 'nearest' });
    expect(lenient.refuse(far, DUEL)).toBeUndefined();
    const { matches } = search(lenient, DUEL, [far, player('b', { eu: 10, us: 20 })]);
    expect(matches[0].region).toBe('us');
  });

  it('lends players to a quiet region before a busy one uses them up', () => {
    const tickets = [
      player('both', { eu: 10, us: 40 }),
      ...['e1', 'e2'].map((id) => player(id, { eu: 10 })),
      player('us', { us: 10 }),
    ];
    expect(search(latencyRegion(), DUEL, tickets).matches).toHaveLength(2);
  });
});

describe('roleQueue', () => {
  const playing = (...lists) => lists.map((roles, at) => ticket({ id: `p${at}`, roles }));

  it('gives the most players the role that they list first', () => {
    const tickets = playing(['support', 'tank'], ['damage', 'tank', 'support'], ['tank', 'damage']);
    const [match] = search(roleQueue(TRIO_ROLES), modeOf([3]), tickets).matches;
    expect(Object.fromEntries(match.roles)).toEqual({ p0: 'support', p1: 'damage', p2: 'tank' });
  });

  it('moves a flexible player to the role that nobody else takes', () => {
    const tickets = playing(['damage', 'tank'], ['damage'], undefined);
    const [match] = search(roleQueue(TRIO_ROLES), modeOf(3), tickets).matches;
    expect(Object.fromEntries(match.roles)).toEqual({ p0: 'tank', p1: 'damage', p2: 'support' });
  });

  it('finds a scarce role however many others lie between, and serves the longest waiters', () => {
    const crowd = Array.from({ length: 5000 }, (_, at) =>
      ticket({ id: `d${at}`, rating: 1500 + at / 100, roles: ['damage'] }, 5000 - at),
    );
    const tanks = [1500, 1550].map((rating) =>
      ticket({ id: `${rating}`, rating, roles: ['tank'] }),
    );
    const strategy = allOf(skillWindow(), roleQueue({ tank: 1, damage: 1 }));
    const { matches } = search(strategy, modeOf([2, 2]), [...crowd, ...tanks]);
    expect(matches.map(names)).toEqual([['1500', '1550', 'd0', 'd1']]);
  });

  it('refuses players and parties that no team could hold', () => {
    const strategy = roleQueue(TRIO_ROLES);
    const mode = modeOf([3, 3]);
    const tanks = ticket(['a', 'b'].map((id) => ({ id, roles: ['tank'] })));
    expect(strategy.refuse(tanks, mode)).toMatch(/do not fit one team/);
    expect(strategy.refuse(playing(['bard'])[0], mode)).toMatch(/plays none of "tank"/);
    expect(strategy.refuse(playing(['bard', 'tank'])[0], mode)).toBeUndefined();
  });

  it('lets a party that fills the room play itself in any roles', () => {
    const party = ticket([...'abcdef'].map((id) => ({ id, roles: ['tank'] })));
    expect(roleQueue(TRIO_ROLES).refuse(party, modeOf([3, 3]))).toBeUndefined();
    expect(search(roleQueue(TRIO_ROLES), modeOf(6), [party]).matches).toHaveLength(1);
  });

  it('takes any string as a role, and only whole seats that add up to a team', () => {
    const odd = roleQueue(JSON.parse('{"__proto__":1}'));
    const [match] = search(odd, DUEL, playing(['__proto__'], undefined)).matches;
    expect([...match.roles.values()]).toEqual(['__proto__', '__proto__']);
    expect(() => roleQueue(TRIO_ROLES).check(modeOf([5, 5]))).toThrow(/add up to 3.*team of 5/);
    expect(() => roleQueue({ tank: 0.5 })).toThrow(/whole number/);
    expect(() => roleQueue({})).toThrow(/1 to 30 roles/);
  });
});

describe('what players ask for', () => {
  it.each([[allOf()], [skillWindow()]])('never relaxes an avoid list', (strategy) => {
    const tickets = [ticket({ id: 'a' }, 1e7), ticket({ id: 'b', avoid: ['a'] }, 1e7)];
    expect(search(strategy, DUEL, tickets)).toEqual({ matches: [], nextRunAt: Infinity });
  });

  it('keeps a player without cross-play among their own platform', () => {
    const tickets = [
      ticket({ id: 'pc1', platform: 'pc' }),
      ticket({ id: 'pad1', platform: 'pad' }),
      ticket({ id: 'pc2', platform: 'pc' }),
      ticket({ id: 'only', platform: 'pad', crossPlay: false }),
    ];
    expect(search(skillWindow(), DUEL, tickets).matches.map(names)).toEqual([
      ['pc1', 'pc2'],
      ['only', 'pad1'],
    ]);
  });

  it.each([
    [[2, 2], 8],
    [[3, 3, 3, 3, 3, 3], 18],
  ])('teams up preferred players in %j, and never waits for one', (teams, count) => {
    const tickets = Array.from({ length: count }, (_, at) =>
      ticket({ id: `p${at}`, rating: 1500 + at, prefer: at === 0 ? ['p5', 'absent'] : ['absent'] }),
    );
    const { matches } = search(allOf(skillWindow(), preferTeammates()), modeOf(teams), tickets);
    expect(matches.flatMap(names)).toHaveLength(count);
    const team = matches.flatMap((match) => match.teams).find((t) => t.includes(tickets[0]));
    expect(team).toContain(tickets[5]);
  });
});

describe('pools', () => {
  it('keeps values of an attribute apart, and those without it together', () => {
    const tickets = [1, '1', undefined, 1, undefined].map((version, at) =>
      ticket({ id: `p${at}`, attributes: version === undefined ? undefined : { version } }),
    );
    expect(search(keepApart('version'), DUEL, tickets).matches.map(names)).toEqual([
      ['p0', 'p3'],
      ['p2', 'p4'],
    ]);
    const party = ticket(tickets.slice(0, 2).flatMap((one) => one.players));
    expect(keepApart('version').refuse(party, DUEL)).toMatch(/differ in "version"/);
  });

  it('lets only the platforms of one group meet', () => {
    const tickets = ['ps', 'pc', 'phone', 'xbox'].map((id) => ticket({ id, platform: id }));
    const { matches } = search(platforms({ groups: [['ps', 'xbox']] }), DUEL, tickets);
    expect(matches.map(names)).toEqual([['ps', 'xbox']]);
    expect(() => platforms({ groups: [['ps'], ['ps']] })).toThrow(/only once/);
  });
});

describe('parties', () => {
  const party = (name, ...ratings) =>
    ticket(ratings.map((rating, at) => ({ id: `${name}${at}`, rating })));

  it('rates a party at its mean, pulled toward its strongest member', () => {
    const tickets = [party('a', 1000, 2000), party('b', 1500, 1500)];
    const spread = (strategy) =>
      search(strategy, modeOf([2, 2]), tickets).matches[0].quality.spread;
    expect([allOf(), partyRules({ pull: 0 }), partyRules({ pull: 1 })].map(spread)).toEqual([
      125, 0, 500,
    ]);
  });

  it('refuses a party whose gap is too wide, unless it plays itself', () => {
    const strategy = partyRules({ maxGap: 500 });
    expect(strategy.refuse(party('a', 1000, 1501), modeOf([2, 2]))).toMatch(/more than 500 apart$/);
    expect(strategy.refuse(party('a', 1000, 1500), modeOf([2, 2]))).toBeUndefined();
    expect(strategy.refuse(party('a', 1000, 2000), DUEL)).toBeUndefined();
  });

  it('sets premades against premades of their size, though solos are nearer', () => {
    const tickets = [
      party('a', 1500, 1500, 1500),
      party('b', 1540, 1540, 1540),
      ...solos(...Array.from({ length: 14 }, (_, at) => 1495 + at * 4)),
    ];
    const { matches } = search(skillWindow(), modeOf([5, 5]), tickets);
    expect(matches.map((match) => match.quality.partyBalance)).toEqual([1, 1]);
  });

  it.each([
    ['a near counterpart', 1505, 1, 1],
    ['no far counterpart', 1590, 1, 0],
    ['a far counterpart if party balance weighs much', 1590, 100, 1],
  ])('gives a premade in a busy queue %s', (_, rating, partyBalance, expected) => {
    const tickets = [
      party('a', 1500, 1500, 1500),
      party('b', rating, rating, rating),
      ...solos(...Array.from({ length: 124 }, (_, at) => 1485 + at)),
    ];
    const strategy = allOf(skillWindow(), qualityWeights({ partyBalance }));
    const { matches } = search(strategy, modeOf([5, 5]), tickets);
    const match = matches.find(({ teams }) => teams.flat().includes(tickets[0]));
    expect(match.quality.partyBalance).toBe(expected);
  });
});

describe('quality', () => {
  it('scores a match by the weights given', () => {
    const score = (...rules) =>
      search(allOf(...rules), DUEL, solos(1500, 1600)).matches[0].quality.score;
    expect(score()).toBeCloseTo(1 / 2.25);
    expect(score(qualityWeights({ spread: 0, teamGap: 3 }))).toBeCloseTo(1 / 4);
    expect(() => qualityWeights({ spread: -1 })).toThrow(/spread/);
  });
});

describe('allOf', () => {
  it('joins nested strategies and a rule of your own', () => {
    class SameLanguage {
      name = 'sameLanguage';
      field = 'language';
      pools({ players }) {
        return [players[0].data[this.field]];
      }
    }
    const strategy = allOf(allOf(skillWindow(), allOf(new SameLanguage())), partyRules());
    const tickets = [
      ['a', 1500, 'fr'],
      ['b', 1500, 'de'],
      ['c', 1900, 'de'],
      ['d', 1590, 'fr'],
    ].map(([id, rating, language]) => ticket({ id, rating, data: { language } }));
    expect(strategy.name).toBe('skillWindow + sameLanguage + partyRules');
    expect(search(strategy, DUEL, tickets).matches.map(names)).toEqual([['a', 'd']]);
  });

  it('tries other splits and groups until a rule allows the match', () => {
    const [a, b, c, d] = solos(1500, 1510, 1520, 1530);
    const rivals = {
      name: 'rivals',
      allows: ({ teams }) => !teams.some((team) => team.includes(a) && team.includes(d)),
    };
    const [match] = search(allOf(rivals), modeOf([2, 2]), [a, b, c, d]).matches;
    expect(match.teams).toContainEqual([a, c]);
    const aloof = { name: 'aloof', allows: ({ tickets }) => !tickets.includes(b) };
    expect(search(allOf(aloof), DUEL, [a, b, c]).matches.map(names)).toEqual([['1500', '1520']]);
  });

  it('prefers the group that a rule costs least', () => {
    const tickets = solos(1500, 1501, 1520);
    const fresh = { name: 'fresh', cost: (match) => (match.tickets.includes(tickets[1]) ? 1 : 0) };
    expect(search(allOf(fresh), DUEL, tickets).matches.map(names)).toEqual([['1500', '1520']]);
  });

  it('searches on every tick when a rule does not say when it changes', () => {
    const late = { name: 'late', accepts: (_, waitedMs) => () => waitedMs > 5000 };
    expect(search(allOf(late), DUEL, solos(1, 2)).nextRunAt).toBeUndefined();
    const timed = allOf({ ...late, relaxesAfterMs: () => 5001 });
    expect(search(timed, DUEL, solos(1, 2)).nextRunAt).toBe(NOW + 5001);
  });

  it.each([
    [[skillWindow], /argument 1/],
    [[{ name: 'typo', acepts() {} }], /at least one of/],
    [[{ name: 'whole', place() {} }], /cannot be combined/],
    [[latencyRegion(), latencyRegion()], /both give "regions"/],
  ])('refuses what it cannot combine (%#)', (parts, message) => {
    expect(() => allOf(...parts)).toThrow(message);
  });

  it.each(['rating', 'window', 'pools', 'regions', 'cost'])(
    'names a rule whose %s is nonsense',
    (part) => {
      const strategy = allOf({ name: 'broken', [part]: () => NaN });
      expect(() => search(strategy, DUEL, solos(1, 2))).toThrow(
        `"broken" returned "NaN" from ${part}`,
      );
    },
  );
});

describe('explain', () => {
  it('gives the limits in force, who is compatible, and the rule that excludes most', () => {
    const near = { eu: 20, us: 140 };
    const tickets = [
      ticket({ id: 'me', rating: 1500, pings: near }, 16_000),
      ticket({ id: 'fits', rating: 1590, pings: near }),
      ticket({ id: 'strong', rating: 1650, pings: near }),
      ticket(['x', 'y'].map((id) => ({ id, pings: { us: 20 } }))),
    ];
    const strategy = allOf(skillWindow(), latencyRegion());
    expect(strategy.explain(tickets[0], viewOf(modeOf([2, 2]), tickets))).toEqual({
      window: 200,
      pingMs: 100,
      compatible: 1,
      limitingRule: 'latencyRegion',
      relaxesAt: NOW + 14_000,
    });
  });

  it('blames the roles when one is missing', () => {
    const tickets = [...'abcdefgh'].map((id) => ticket({ id, roles: ['damage'] }));
    expect(roleQueue(TRIO_ROLES).explain(tickets[0], viewOf(modeOf([3, 3]), tickets))).toEqual({
      compatible: 1,
      limitingRule: 'roleQueue',
    });
  });

  it('estimates the count in a long queue', () => {
    const tickets = solos(...Array.from({ length: 20_000 }, (_, at) => at / 10));
    const { compatible } = skillWindow().explain(tickets[10_000], viewOf(DUEL, tickets));
    expect(Math.abs(compatible - 2000)).toBeLessThan(50);
  });
});
