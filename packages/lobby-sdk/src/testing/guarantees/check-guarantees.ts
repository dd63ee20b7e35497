import { LobbyError } from '@lobby-sdk/core';
import type { Lobby } from '../../lobby/lobby.js';
import type { CallRecord, EventRecord } from './history.js';
import { checkMatch, checkPlaces, checkRooms, locateAll, type Report } from './state.js';
import { checkCallsAlone, checkRatings, checkStory, ticketSizes } from './story.js';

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
  const arrivedWith = ticketSizes([...calls, ...(events ?? [])]);
  for (const [id, place] of places)
    if (place?.room && place.match?.players[0]?.id === id)
      checkMatch(place.match, arrivedWith, report);
  for (const event of events ?? [])
    if (event.name === 'match:started') checkMatch(event.match, arrivedWith, report);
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
