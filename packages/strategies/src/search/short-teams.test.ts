import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allOf, roleQueue, skillWindow } from '../index.js';
import { modeOf, names, search, ticket } from './scenes.fixture.js';

const ROLES = { tank: 1, damage: 2, support: 1 };
const late = (teams, minPlayers = 2) => modeOf(teams, { minPlayers, startAfterMs: 1000 });
const playersOn = (team) => team.flatMap(({ players }) => players);
const sizesOf = ({ teams }) => teams.map((team) => playersOn(team).length);

/** One late ticket for each list of players, the first having waited longest. */
const queueOf = (parties) =>
  parties.map((members, at) =>
    ticket(
      members.map((member, seat) => ({ id: `p${at}.${seat}`, ...member })),
      5000 - at,
    ),
  );
const ofSizes = (...sizes) => queueOf(sizes.map((size) => Array(size).fill({})));

function isFair(counts, teamSizes) {
  const playing = [...counts.keys()].filter((team) => counts[team] > 0);
  const outnumbers = (a, b) => teamSizes[a] === teamSizes[b] && counts[a] > counts[b] + 1;
  return (
    playing.length > 1 &&
    playing.every((a) => counts[a] <= teamSizes[a] && !playing.some((b) => outnumbers(a, b)))
  );
}

function canCast([player, ...rest], seats) {
  if (!player) return true;
  return (player.roles ?? Object.keys(seats)).some(
    (role) => seats[role] > 0 && canCast(rest, { ...seats, [role]: seats[role] - 1 }),
  );
}

/** The most players in any fair match that holds the first ticket, by trying every one. */
function largestFair(tickets, teamSizes, roles?, teams = teamSizes.map(() => []), at = 0) {
  if (at === tickets.length) {
    const counts = teams.map((team) => team.length);
    const isValid = isFair(counts, teamSizes) && teams.every((t) => !roles || canCast(t, roles));
    return isValid ? teams.flat().length : 0;
  }
  const choices = teams.map((team, on) => teams.with(on, [...team, ...tickets[at].players]));
  if (at > 0) choices.push(teams);
  return Math.max(...choices.map((next) => largestFair(tickets, teamSizes, roles, next, at + 1)));
}

describe('a short match', () => {
  it('never sets a party of five against one solo', () => {
    expect(search(skillWindow(), late([5, 5], 6), ofSizes(5, 1)).matches).toEqual([]);
  });

  it('leaves out a party that it cannot find opponents for', () => {
    const { matches } = search(skillWindow(), late([5, 5]), ofSizes(5, 1, 1, 1));
    expect(matches.map(sizesOf)).toEqual([[2, 1]]);
  });

  it('leaves out a large party in a large match too', () => {
    const solos = Array.from({ length: 30 }, (_, at) => [{ rating: 1450 + 3 * at }]);
    const tickets = queueOf([Array(50).fill({}), ...solos]);
    expect(search(skillWindow(), late([50, 50]), tickets).matches.map(sizesOf)).toEqual([[15, 15]]);
  });

  it('starts with any teams where players drop in', () => {
    const mode = { ...late([5, 5]), dropIn: true };
    expect(search(skillWindow(), mode, ofSizes(5, 1)).matches.map(sizesOf)).toEqual([[5, 1]]);
  });

  it('is the largest with even teams that its longest waiter can have', () => {
    const shapes = fc.constantFrom([5, 5], [4, 4, 4], [1, 4], [2, 4, 4], [4, 4, 2, 2]);
    const sizes = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 6 });
    const property = fc.property(shapes, sizes, (teams, parties) => {
      const mode = late(teams);
      const tickets = ofSizes(...parties);
      const { matches } = search(allOf(), mode, tickets);
      for (const match of matches) expect(isFair(sizesOf(match), teams)).toBe(true);
      // Full matches come first, and may take the players that the longest waiter needed.
      if (matches.some((match) => names(match).length === mode.capacity)) return;
      const first = matches.find((match) => names(match).includes('p0.0'));
      expect(first ? names(first).length : 0).toBe(largestFair(tickets, teams));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('is the largest with even teams in which everyone has a role', () => {
    const roles = fc.option(fc.shuffledSubarray(Object.keys(ROLES), { minLength: 1 }), {
      nil: undefined,
    });
    const party = fc.array(fc.record({ roles }), { minLength: 1, maxLength: 3 });
    const parties = fc.array(
      party.filter((members) => canCast(members, ROLES)),
      { minLength: 1, maxLength: 5 },
    );
    const property = fc.property(fc.constantFrom([4, 4], [4, 4, 4]), parties, (teams, all) => {
      const mode = late(teams);
      const tickets = queueOf(all);
      const { matches } = search(roleQueue(ROLES), mode, tickets);
      for (const match of matches) {
        expect(isFair(sizesOf(match), teams)).toBe(true);
        for (const team of match.teams) {
          const cast = playersOn(team).map(({ id }) => ({ roles: [match.roles.get(id)] }));
          expect(canCast(cast, ROLES)).toBe(true);
          for (const { id, roles } of playersOn(team))
            if (roles) expect(roles).toContain(match.roles.get(id));
        }
      }
      if (matches.some((match) => names(match).length === mode.capacity)) return;
      const first = matches.find((match) => names(match).includes('p0.0'));
      expect(first ? names(first).length : 0).toBe(largestFair(tickets, teams, ROLES));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
