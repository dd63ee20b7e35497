import { LobbyError, quote, type Match, type Room } from '@lobby-sdk/core';
import type { Lobby } from '../lobby/lobby.js';
import type { Location } from '../tickets/locate.js';
import type { CallRecord, EventRecord } from './history.js';

/** What a run left behind. The more there is, the more of the guarantees can be checked. */
export interface Evidence {
  /** The calls of every process, from {@link recordCalls}. */
  calls?: readonly CallRecord[];
  /** What one process heard, from {@link recordEvents}. After a `resync` it proves less. */
  events?: readonly EventRecord[];
  /** How many results have moved a player's rating. It needs `events`. */
  ratedMatches?: (playerId: string) => number | Promise<number>;
  /** How many keys or records the store holds above its baseline, once every player has left. */
  leftovers?: () => number | Promise<number>;
}

type Report = (guarantee: number, what: string) => void;

/**
 * Checks the seven guarantees against a lobby that is at rest:
 *
 * 1. No room holds more than its capacity.
 * 2. No player is in two places.
 * 3. A call that resolved is stored, and nothing vanishes without an event.
 * 4. `leave` and matching never both win.
 * 5. A party is seated whole and on one team, or plays itself unrated.
 * 6. A result moves each rating exactly once.
 * 7. Every call settles, and nothing is left when players leave.
 *
 * @throws `GUARANTEE_BROKEN`, with every breach in `details.breaches`.
 */
export async function checkGuarantees<Data>(
  lobby: Lobby<Data>,
  evidence: Evidence = {},
): Promise<void> {
  const breaches: string[] = [];
  const report: Report = (guarantee, what) => void breaches.push(`Guarantee ${guarantee}: ${what}`);
  const { calls = [], events } = evidence;
  const { rooms, waiting } = await lobby.status();
  const seats = checkRooms(rooms, report);
  const places = await locateAll(
    lobby,
    new Set([...calls.flatMap((call) => call.playerIds), ...seats.keys()]),
  );
  checkPlaces(places, seats, report);

  const isComplete = events !== undefined && !events.some(({ name }) => name === 'resync');
  for (const event of events ?? [])
    if (event.name === 'match:started') checkMatch(event.match, report);
  if (isComplete) checkStory(events, calls, places, report);
  if (!events) checkCallsAlone(calls, places, report);
  if (isComplete && evidence.ratedMatches)
    await checkRatings(events, evidence.ratedMatches, report);

  for (const { name, outcome, playerIds } of calls) {
    const isWaiting = name === 'join' && places.get(playerIds[0]!)?.state === 'queued';
    if (outcome === 'pending' && !isWaiting)
      report(7, `a ${name} of ${playerIds.join()} never settled`);
  }
  if (evidence.leftovers) {
    const dynamic = rooms.filter((room) => room.kind === 'dynamic').length;
    const count = seats.size + waiting + dynamic + (await evidence.leftovers());
    if (count > 0) report(7, `${count} seats, tickets, rooms or records are left`);
  }
  if (breaches.length === 0) return;
  throw new LobbyError('GUARANTEE_BROKEN', breaches.slice(0, 10).join('\n'), {
    details: { breaches },
  });
}

type Places = Map<string, Location | undefined>;

async function locateAll(lobby: Pick<Lobby, 'locate'>, playerIds: Set<string>): Promise<Places> {
  const ids = [...playerIds];
  const places: Places = new Map();
  for (let start = 0; start < ids.length; start += 1000) {
    const some = ids.slice(start, start + 1000);
    await Promise.all(some.map(async (id) => places.set(id, await lobby.locate(id))));
  }
  return places;
}

/** @returns The room of each seated player. */
function checkRooms(rooms: Room[], report: Report): Map<string, string> {
  const seats = new Map<string, string>();
  for (const { id: roomId, players, capacity, kind, state } of rooms) {
    if (players.length > capacity)
      report(1, `room ${roomId} holds ${players.length} of ${capacity}`);
    if (players.length === 0 && state !== 'waiting')
      report(7, `the empty ${kind} room ${roomId} is ${state}`);
    for (const { id } of players) {
      if (seats.has(id)) report(2, `${quote(id)} sits in ${seats.get(id)} and in ${roomId}`);
      seats.set(id, roomId);
    }
  }
  return seats;
}

function checkPlaces(places: Places, seats: Map<string, string>, report: Report): void {
  for (const [id, place] of places) {
    if (place?.room?.id !== seats.get(id))
      report(2, `${quote(id)} is ${place?.state}, yet sits in ${seats.get(id)}`);
    const apart = place?.ticket?.players.find((member) => seats.get(member.id) !== seats.get(id));
    if (apart) report(5, `${quote(id)} is apart from their party member ${quote(apart.id)}`);
    if (place?.room && place.match?.players[0]?.id === id) checkMatch(place.match, report);
  }
}

function checkMatch({ id, players, teams, parties, rated }: Match, report: Report): void {
  const ids = players.map((player) => player.id);
  if (new Set(ids).size < ids.length) report(2, `match ${id} holds a player twice`);
  if (teams.flat().length !== ids.length) report(5, `the teams of match ${id} are not its players`);
  const hasTeams = teams.some((team) => team.length > 1);
  for (const party of parties) {
    const sides = teams.filter((team) => team.some((player) => party.includes(player.id))).length;
    if (party.some((member) => !ids.includes(member)))
      report(5, `match ${id} holds part of a party`);
    else if (party.length === ids.length && sides > 1) {
      if (rated) report(5, `a party plays itself in the rated match ${id}`);
    } else if (
      hasTeams &&
      sides > 1 &&
      !(party.length > Math.max(...teams.map((team) => team.length)))
    ) {
      report(5, `a party is split over teams in match ${id}`);
    }
  }
}

/** Replays the events, and compares where they leave each player with the calls and the lobby. */
function checkStory(
  events: readonly EventRecord[],
  calls: readonly CallRecord[],
  places: Places,
  report: Report,
): void {
  const ticketOf = new Map<string, string>();
  const heard = new Set<string>();
  const released = new Set<string>();
  const removals = new Map<string, number>();
  for (const event of events) {
    if ('ticketId' in event) {
      heard.add(event.ticketId);
      for (const id of event.playerIds) {
        const held = ticketOf.get(id);
        if (held !== undefined && held !== event.ticketId)
          report(2, `${quote(id)} got a ticket while holding one`);
        if (event.name !== 'ticket:removed') ticketOf.set(id, event.ticketId);
        else {
          ticketOf.delete(id);
          removals.set(id, (removals.get(id) ?? 0) + 1);
        }
      }
    } else if (
      'match' in event &&
      event.name !== 'match:cancelled' &&
      !released.has(event.match.id)
    ) {
      const { id: matchId, players, abandoned, backfilled } = event.match;
      if (event.name === 'match:released') released.add(matchId);
      for (const { id } of players) {
        if (abandoned.includes(id)) continue;
        if (event.name !== 'match:started') ticketOf.delete(id);
        else if (!ticketOf.has(id) && !backfilled.includes(id) && !joinsLater(events, event, id)) {
          report(4, `${quote(id)} is in match ${matchId} without a ticket`);
        }
      }
    }
  }

  for (const [id, place] of places) {
    if (place?.ticket?.id !== ticketOf.get(id)) {
      report(
        3,
        `${quote(id)} is ${place?.state ?? 'gone'}, but events leave them with ticket ${ticketOf.get(id)}`,
      );
    }
  }
  for (const { name, ticketId, found, playerIds } of calls) {
    if (ticketId !== undefined && !heard.has(ticketId))
      report(3, `ticket ${ticketId} was acknowledged and never stored`);
    if (!found || name === 'disconnect') continue;
    const id = playerIds[0]!;
    removals.set(id, (removals.get(id) ?? 0) - 1);
    if (removals.get(id)! < 0)
      report(4, `${name} of ${quote(id)} answered true and removed nothing`);
  }
}

// An event's match is as its whole commit left it, so a drop-in may already hold later arrivals.
function joinsLater(
  events: readonly EventRecord[],
  start: EventRecord & { match: Match },
  playerId: string,
): boolean {
  for (const event of events.slice(events.indexOf(start) + 1)) {
    if ('match' in event && event.match.id === start.match.id) break;
    const isSeatHere = event.name === 'ticket:seated' && event.roomId === start.match.roomId;
    if (isSeatHere && event.playerIds.includes(playerId)) return true;
  }
  return false;
}

/** Without events, an acknowledged ticket must still be there unless some call may have ended it. */
function checkCallsAlone(calls: readonly CallRecord[], places: Places, report: Report): void {
  const isEntry = ({ name }: CallRecord): boolean => name === 'join' || name === 'enqueue';
  const exits = calls.filter(
    (call) => !isEntry(call) && call.outcome !== 'refused' && call.found !== false,
  );
  const mayHaveLeft = new Set(exits.flatMap((call) => call.playerIds));
  const entries = new Map<string, number>();
  for (const call of calls.filter(isEntry)) {
    for (const id of call.playerIds) entries.set(id, (entries.get(id) ?? 0) + 1);
    if (call.ticketId === undefined || call.playerIds.some((id) => mayHaveLeft.has(id))) continue;
    const place = places.get(call.playerIds[0]!);
    const isExplained = place?.ticket?.id === call.ticketId || place?.state === 'removed';
    if (!isExplained) report(3, `the acknowledged ticket of ${call.playerIds.join()} is gone`);
  }
  for (const { name, found, playerIds } of exits) {
    const id = playerIds[0]!;
    const isStillIn =
      found && name !== 'disconnect' && entries.get(id) === 1 && places.get(id)?.ticket;
    if (isStillIn) report(4, `${quote(id)} left and is still ${places.get(id)!.state}`);
  }
}

async function checkRatings(
  events: readonly EventRecord[],
  ratedMatches: NonNullable<Evidence['ratedMatches']>,
  report: Report,
): Promise<void> {
  const expected = new Map<string, number>();
  for (const event of events) {
    if (event.name !== 'match:finished') continue;
    for (const { id } of event.match.players)
      expected.set(id, (expected.get(id) ?? 0) + Number(event.match.rated));
  }
  for (const [id, count] of expected) {
    const actual = await ratedMatches(id);
    if (actual !== count)
      report(6, `${quote(id)} played ${count} rated matches and was rated for ${actual}`);
  }
}
