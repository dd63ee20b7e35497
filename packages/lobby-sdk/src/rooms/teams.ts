import type { Ticket } from '@lobby-sdk/core';
import { hasGone } from '../matches/match.js';
import { headcount, playerIdsOf } from '../tickets/ticket.js';
import type { RoomLayout, RoomRecord } from './room.js';

// Packing is NP-hard. Real rooms need a handful of steps; past this many, the party waits instead.
const MAX_PACKING_STEPS = 20_000;

/** Whether an empty room could take a party: on one team, or filling the room and playing itself. */
export function layoutTakes({ capacity, teams }: RoomLayout, size: number): boolean {
  return size === capacity || (size < capacity && (!teams || teams.some((team) => team >= size)));
}

/** Whether a room takes a party now. A waiting room's teams are not fixed yet, so it may repack. */
export function takes(room: RoomRecord, size: number): boolean {
  const { match, teams, seated } = room;
  if (seated + size > room.capacity || (match && !(match.open && room.state === 'in-progress'))) {
    return false;
  }
  if (!teams || size === 1) return true;
  if (match) return freeSeats(room).some((free) => free >= size);
  if (seated === 0) return layoutTakes(room, size);
  return (
    pack(
      [...room.tickets.map(({ players }) => players.length), size].filter((each) => each > 1),
      teams,
    ) !== undefined
  );
}

/** The free seats of each team in a running match. */
export function freeSeats({ teams, match }: RoomRecord): number[] {
  const isPresent = (id: string): boolean => !hasGone(match!, id);
  return teams!.map((size, team) => size - match!.teams![team]!.filter(isPresent).length);
}

/** Splits tickets into teams as evenly as their parties allow. `undefined` if they cannot fit. */
export function splitIntoTeams(
  tickets: readonly Ticket[],
  teams: readonly number[],
): string[][] | undefined {
  const sizes = tickets.map(({ players }) => players.length);
  const teamOf = pack(sizes, teams);
  if (teamOf)
    return teams.map((_size, t) => playerIdsOf(tickets.filter((_, i) => teamOf[i] === t)));

  const capacity = teams.reduce((sum, size) => sum + size);
  if (tickets.length > 1 || headcount(tickets) !== capacity) return undefined;
  const ids = playerIdsOf(tickets);
  return teams.map((size) => ids.splice(0, size));
}

/** Largest party first, onto the emptiest team, backing up when stuck. Gives each party's team. */
function pack(sizes: readonly number[], teams: readonly number[]): number[] | undefined {
  const order = sizes.map((_size, i) => i).sort((a, b) => sizes[b]! - sizes[a]!);
  const used = teams.map(() => 0);
  const teamOf: number[] = [];
  let steps = 0;

  function assign(next: number): boolean {
    if (next === order.length) return true;
    const party = order[next]!;
    const size = sizes[party]!;
    // Teams with the same space left are interchangeable, so only one of them is tried.
    const triedSpace: number[] = [];
    while (size === 1 || ++steps <= MAX_PACKING_STEPS) {
      let team = -1;
      for (let t = 0; t < teams.length; t++) {
        const space = teams[t]! - used[t]!;
        const isEmptier = team < 0 || used[t]! < used[team]!;
        if (isEmptier && space >= size && !triedSpace.includes(space)) team = t;
      }
      if (team < 0) break;
      triedSpace.push(teams[team]! - used[team]!);
      used[team]! += size;
      teamOf[party] = team;
      if (assign(next + 1)) return true;
      used[team]! -= size;
      // A solo fits any free seat, so another team would fare no better.
      if (size === 1) break;
    }
    return false;
  }
  return assign(0) ? teamOf : undefined;
}
