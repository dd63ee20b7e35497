import fc from 'fast-check';
import { checkStrategy } from 'lobby-sdk/testing';
import { describe, expect, it } from 'vitest';
import {
  playersOf,
  splitsOf,
  spreadOf,
  teamGapOf,
} from '../../../../benchmarks/search/brute-force.js';
import { arrivals, ROLES, seededRandom } from '../../../../benchmarks/search/population.js';
import {
  againstBruteForce,
  SMALL_SHAPES,
  windowAfter,
} from '../../../../benchmarks/search/small-pools.js';
import {
  allOf,
  latencyRegion,
  preferTeammates,
  qualityWeights,
  roleQueue,
  skillWindow,
} from '../index.js';
import { DUEL, modeOf, names, NOW, search, solos, ticket, viewOf } from './scenes.fixture.js';

const sizesOf = (match) => match.teams.map((team) => playersOf(team).length);
const crowd = (count, waitedMs = 0, name = 'p') =>
  Array.from({ length: count }, (_, at) =>
    ticket({ id: `${name}${at}`, rating: 1500 + (at % 90) }, waitedMs),
  );
const party = (name, size, waitedMs) =>
  ticket(
    crowd(size, 0, name).flatMap((one) => one.players),
    waitedMs,
  );

describe('a pass', () => {
  it.each([
    allOf(),
    skillWindow(),
    latencyRegion(),
    roleQueue(ROLES),
    allOf(skillWindow(), latencyRegion(), roleQueue(ROLES), preferTeammates()),
    allOf(skillWindow(), {
      name: 'judge',
      allows: ({ quality }) => quality.teamGap < 40,
      cost: ({ tickets }) => tickets.length / 10,
    }),
  ])('passes the conformance suite as $name', (strategy) => {
    expect(() => checkStrategy(strategy)).not.toThrow();
  });

  it('breaks no rule in any shape of match, new or backfilled', () => {
    const shapes = [[1, 1], [5, 5], [1, 4], [4], [10, 10], Array(6).fill(5), Array(8).fill(3), 12];
    const pings = [
      { eu: 0, us: 80, asia: 260 },
      { eu: 80, us: 0, asia: 120 },
    ];
    let seen = 0;
    let backfills = 0;
    const property = fc.property(
      fc.nat(),
      fc.constantFrom(...shapes),
      fc.boolean(),
      (seed, shape, late) => {
        const random = seededRandom(seed);
        const mode = modeOf(shape, late ? { minPlayers: 2, startAfterMs: 30_000 } : {});
        const roles = mode.teams?.every((size) => size === 5) ? ROLES : undefined;
        const strategy = allOf(
          skillWindow({ maxSpread: 700 }),
          latencyRegion(),
          preferTeammates(),
          ...(roles ? [roleQueue(roles)] : []),
        );
        const parties = [0.2, 0.1, 0.05].slice(0, Math.max(...(mode.teams ?? [4])) - 1);
        const tanks = roles && 0.2;
        const next = arrivals({ ratings: 'normal', parties, tanks, pings, picky: 0.1 }, seed);
        const queue = () =>
          Array.from({ length: random() * 150 }, () => {
            const prefer = random() < 0.2 ? [`p${Math.floor(random() * 100)}`] : undefined;
            const players = next().map((player) => ({
              ...player,
              prefer,
              roles: random() < 0.2 ? undefined : player.roles,
            }));
            return ticket(players, Math.floor(random() ** 2 * 140_000));
          });

        const expectLawful = (teams, joining, { region, quality }, cast) => {
          const tickets = teams.flat();
          const players = playersOf(tickets);
          const waits = tickets.map((one) => NOW - one.enqueuedAt);
          const forced = spreadOf(tickets) > Math.min(...waits.map(windowAfter));
          expect(quality.forced).toBe(forced);
          expect(quality.spread).toBeLessThanOrEqual(700);
          expect(!forced || joining.some((one) => NOW - one.enqueuedAt >= 120_000)).toBe(true);
          expect(quality.worstPingMs).toBe(Math.max(...players.map((p) => p.pings[region])));
          expect(quality.worstPingMs).toBeLessThanOrEqual(250);
          const clash = (a, b) =>
            a !== b &&
            (a.avoid?.includes(b.id) || (a.crossPlay === false && a.platform !== b.platform));
          expect(players.filter((a) => players.some((b) => clash(a, b)))).toEqual([]);
          teams.forEach((team, at) => {
            const members = playersOf(team);
            expect(members.length).toBeLessThanOrEqual(mode.teams?.[at] ?? mode.capacity);
            if (!roles) return;
            const seats = { ...roles };
            for (const { id, roles: wanted = Object.keys(roles) } of members) {
              expect(wanted).toContain(cast.get(id));
              expect(--seats[cast.get(id)]).toBeGreaterThanOrEqual(0);
            }
          });
        };

        const { matches } = search(strategy, mode, queue());
        const everyone = matches.flatMap(names);
        expect(new Set(everyone).size).toBe(everyone.length);
        const openings = matches.map((match, at) => {
          const teams = match.teams ?? [match.tickets];
          expectLawful(teams, teams.flat(), match, match.roles);
          if (!late) expect(names(match)).toHaveLength(mode.capacity);
          if (mode.teams?.length > 1)
            expect(teams.filter((t) => t.length > 0).length).toBeGreaterThan(1);
          const staying = teams.map((team) => team.filter(() => random() < 0.8));
          const free = staying.map(
            (t, i) => (mode.teams?.[i] ?? mode.capacity) - playersOf(t).length,
          );
          return { ...match, roomId: `${at}`, teams: staying, free, abandoned: [] };
        });
        for (const fill of search(strategy, mode, queue(), { openings, roomsAvailable: 0 })
          .matches) {
          const opening = openings[fill.roomId];
          const joining = fill.teams ?? [fill.tickets];
          const teams = opening.teams.map((team, at) => [...team, ...joining[at]]);
          const cast = roles && new Map([...opening.roles, ...fill.roles]);
          expect(fill.region).toBe(opening.region);
          expectLawful(teams, joining.flat(), fill, cast);
          backfills++;
        }
        seen += matches.length;
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
    expect(Math.min(seen, backfills)).toBeGreaterThan(200);
  });

  it.each(Object.entries(SMALL_SHAPES))('finds what brute force finds in %s', (_, shape) => {
    const { possible, found, possibleMatches, foundMatches } = againstBruteForce(shape, 40);
    expect(possible).toBeGreaterThan(10);
    expect(found).toBe(possible);
    expect(foundMatches / possibleMatches).toBeGreaterThan(0.97);
  });

  it('seats the most players, even where the tightest pair would strand two', () => {
    const { matches } = search(skillWindow(), DUEL, solos(1400, 1499, 1501, 1600));
    expect(matches).toHaveLength(2);
  });

  it('leaves out the latest arrival, wherever its rating lies', () => {
    for (let latest = 0; latest < 9; latest++) {
      const tickets = crowd(9, 1000).with(latest, ticket({ id: 'late', rating: 1500 + latest }));
      const seated = search(skillWindow(), modeOf([2, 2]), tickets).matches.flatMap(names);
      expect(seated).toHaveLength(8);
      expect(seated).not.toContain('late');
    }
  });

  it('starves neither solos among parties nor a large party among solos', () => {
    const duos = [party('a', 2), party('b', 2)];
    const [match] = search(skillWindow(), modeOf([2, 2]), [...crowd(2, 5000), ...duos]).matches;
    expect(names(match)).toEqual(expect.arrayContaining(['p0', 'p1']));
    const { matches } = search(skillWindow(), modeOf([5, 5]), [party('s', 5, 5000), ...crowd(10)]);
    expect(matches.flatMap(names)).toContain('s0');
  });

  it('gives scarce rooms to the longest waiters', () => {
    const tickets = [...solos(1000, 1001), ...crowd(2, 5000), ...solos(2000, 2001)];
    const { matches } = search(skillWindow(), DUEL, tickets, { roomsAvailable: 1 });
    expect(matches.map(names)).toEqual([['p0', 'p1']]);
  });

  it('finds every pair that accepts each other in a queue of 2,000', () => {
    const tickets = solos(...Array(2000).keys());
    const partner = ({ players: [{ rating }] }) => (rating % 10 === 0 ? 1990 - rating : -1);
    const accepts = (one) => (other) => other.players[0].rating === partner(one);
    expect(search(allOf({ name: 'pairs', accepts }), DUEL, tickets).matches).toHaveLength(100);
  });

  it('pauses often in a long queue in which nobody matches', () => {
    let asked = 0;
    let mostAsked = 0;
    const nobody = allOf({ name: 'nobody', accepts: () => () => ++asked < 0 });
    for (const step of nobody.search(viewOf(modeOf([5, 5]), crowd(20_000)))) {
      expect(step).toBeUndefined();
      mostAsked = Math.max(mostAsked, asked);
      asked = 0;
    }
    expect(mostAsked).toBeGreaterThan(0);
    expect(mostAsked).toBeLessThan(20_000);
  });
});

describe('an overdue queue that can make no match', () => {
  const playing = (...roles) => roles.map((role) => ({ roles: role.split(' ') }));
  const damage = playing('damage');
  const trio = [{}, {}, {}];
  it.each([
    ['two roles share too few players', Array(5).fill(playing('tank support')), damage, ROLES],
    [
      'the only two tanks are in one party',
      [playing('tank', 'tank damage', 'support'), ...Array(4).fill(playing('support'))],
      damage,
      ROLES,
    ],
    ['trios have too few solos to go with them', [[{}], [{}], [{}]], trio, undefined],
  ])('is searched in little work where %s', (_, few, many, roles) => {
    const tickets = [...few, ...Array(200).fill(many)].map((players, at) =>
      ticket(
        players.map((player, seat) => ({ ...player, id: `p${at}.${seat}`, rating: 1500 + at })),
        200_000,
      ),
    );
    const strategy = allOf(skillWindow(), ...(roles ? [roleQueue(roles)] : []));
    const steps = [...strategy.search(viewOf(modeOf([5, 5]), tickets))];
    expect(steps.filter(Boolean)).toEqual([]);
    expect(steps.length).toBeLessThan(150);
  });
});

describe('a very large match', () => {
  it('gives up in bounded work when no window holds enough players', () => {
    const next = arrivals({ parties: [0.2, 0.1] }, 1);
    const tickets = Array.from({ length: 5000 }, () => ticket(next()));
    const steps = [...skillWindow().search(viewOf(modeOf([250, 250]), tickets))];
    expect(steps.filter(Boolean)).toEqual([]);
    expect(steps.length).toBeLessThan(1000);
  });
});

describe('teams', () => {
  it.each([[[3, 3]], [[5, 5]], [[1, 4]], [[2, 2, 2]], [[3, 3, 3]], [[1, 2, 3]]])(
    'splits %j with the least gap that there is',
    (teams) => {
      const mode = modeOf(teams);
      const ratings = fc.array(fc.integer({ min: 1000, max: 2000 }), {
        minLength: mode.capacity,
        maxLength: mode.capacity,
      });
      const strategy = qualityWeights({ partyBalance: 0 });
      const property = fc.property(ratings, fc.boolean(), (values, withDuo) => {
        const players = values.map((rating, at) => ({ id: `p${at}`, rating }));
        const duo = withDuo ? [ticket(players.splice(0, 2))] : [];
        const tickets = [...duo, ...players.map((player) => ticket(player))];
        const [match] = search(strategy, mode, tickets).matches;
        const least = Math.min(...[...splitsOf(tickets, { teams })].map(teamGapOf));
        expect(teamGapOf(match.teams)).toBeCloseTo(least);
        expect(match.quality.teamGap).toBeCloseTo(least);
      });
      fc.assert(property, { seed: 1, numRuns: 20 });
    },
  );

  it('fills 20 squads of 3 evenly from duos, trios and just enough solos', () => {
    const duos = Array.from({ length: 30 }, (_, at) => party(`duo${at}.`, 2));
    const trios = Array.from({ length: 8 }, (_, at) => party(`trio${at}.`, 3));
    const mode = modeOf(Array(20).fill(3));
    const [match] = search(skillWindow(), mode, [...duos, ...trios, ...crowd(12)]).matches;
    expect(sizesOf(match)).toEqual(mode.teams);
    expect(search(skillWindow(), mode, crowd(60)).matches[0].quality.teamGap).toBeLessThan(1);
  });

  it.each([60, 100])('makes a free-for-all of exactly %i', (capacity) => {
    const tickets = [...crowd(2 * capacity + 7), party('squad', 4)];
    const { matches } = search(skillWindow(), modeOf(capacity), tickets);
    expect(matches.map((match) => names(match).length)).toEqual([capacity, capacity]);
  });
});

describe('a late match', () => {
  const mode = modeOf([5, 5], { minPlayers: 4, startAfterMs: 30_000 });

  it('waits for startAfterMs, then takes everyone who fits into even teams', () => {
    const queue = (waitedMs) => [ticket({ id: 'old' }, waitedMs), ...crowd(6), ...solos(2500)];
    expect(search(skillWindow(), mode, queue(29_000))).toEqual({
      matches: [],
      nextRunAt: NOW + 1000,
    });
    const { matches } = search(skillWindow(), mode, queue(30_000));
    expect(matches.map(sizesOf)).toEqual([[4, 3]]);
  });

  it('evens out parties, and needs an opponent', () => {
    const parties = [party('a', 2, 30_000), party('b', 2), party('c', 3)];
    expect(sizesOf(search(skillWindow(), mode, parties).matches[0])).toEqual([4, 3]);
    expect(search(skillWindow(), mode, [party('a', 5, 30_000)]).matches).toEqual([]);
  });
});

describe('backfill', () => {
  const strategy = allOf(skillWindow(), latencyRegion(), roleQueue({ tank: 1, damage: 1 }));
  const player = (id, rest, waitedMs = 5000) =>
    ticket({ id, roles: ['tank'], pings: { eu: 20 }, ...rest }, waitedMs);
  const opening = {
    roomId: 'running',
    teams: [[player('t', {}, 1e6), player('d', { avoid: ['foe'] }, 1e6)], [player('e', {}, 1e6)]],
    free: [0, 1],
    region: 'eu',
    roles: new Map(Object.entries({ t: 'tank', d: 'damage', e: 'damage' })),
    abandoned: ['leaver'],
  };
  const unfit = [
    player('leaver'),
    player('foe'),
    player('strong', { rating: 1700 }),
    player('far', { pings: { us: 20 } }),
    player('wrongRole', { roles: ['damage'] }),
  ];

  it('offers the seat under the same rules, to its team and role, longest wait first', () => {
    const fit = [
      player('fit', { rating: 1580, roles: ['damage', 'tank'] }, 10),
      player('later', {}, 0),
    ];
    const { matches } = search(strategy, modeOf([2, 2]), [...unfit, ...fit], {
      openings: [opening],
    });
    expect(matches[0]).toMatchObject({ roomId: 'running', teams: [[], [fit[0]]] });
    expect([...matches[0].roles]).toEqual([['fit', 'tank']]);
  });

  it('leaves the seat empty rather than break a rule, until a window widens', () => {
    expect(search(strategy, modeOf([2, 2]), unfit, { openings: [opening] })).toMatchObject({
      matches: [],
      nextRunAt: NOW + 5000,
    });
  });
});
