import type { Lobby, Location } from 'lobby-sdk';
import type { Callers, Visit } from './callers.js';
import { CAPACITY } from './options.js';

const CHUNK = 5000;

/** Compares what the callers were told with what a newly opened lobby finds in Redis. */
export async function audit(lobby: Lobby, callers: Callers): Promise<string[]> {
  const problems: string[] = [];
  const { rooms } = await lobby.status();
  const places = new Map<string, string>();
  const place = (playerIds: string[], where: string): void => {
    if (playerIds.length > CAPACITY) problems.push(`overfull: ${where} holds ${playerIds.length}`);
    for (const id of playerIds) {
      if (!callers.visitOf.has(id)) problems.push(`${where} holds ${id}, who never joined`);
      const other = places.get(id) ?? where;
      if (other !== where) problems.push(`doubled: ${id} is in ${other} and in ${where}`);
      places.set(id, where);
    }
  };
  for (const [matchId, playerIds] of callers.launched) place(playerIds, matchId);
  for (const { id, matchId, state, players } of rooms) {
    place(
      players.map((player) => player.id),
      matchId ?? id,
    );
    if (state === 'in-progress' && !callers.launched.has(matchId!)) {
      problems.push(`lost: onMatch never ran for ${matchId}`);
    }
  }

  await inChunks([...callers.launched.keys()], async (matchId) => {
    const expected = callers.finished.has(matchId) ? 'finished' : 'running';
    const state = (await lobby.getMatch(matchId))?.state;
    if (state !== expected) problems.push(`lost: match ${matchId} is ${state}, not ${expected}`);
  });
  await inChunks([...callers.visitOf], async ([id, visit]) => {
    const isWithParty = places.get(id) === places.get(visit.playerIds[0]!);
    const problem = isWithParty ? judge(visit, await lobby.locate(id), places.has(id)) : 'split';
    if (problem) problems.push(`${problem}: ${id} in ${visit.mode}`);
  });
  return problems;
}

function judge(visit: Visit, location: Location | undefined, isPlaced: boolean) {
  const [seat] = visit.seats;
  if (visit.seats.some(({ ticketId }) => ticketId !== seat!.ticketId))
    return 'doubled, two tickets';
  if (!location) return 'lost without a trace';
  const { state, reason, ticket, room, match } = location;
  if (visit.leave === 'left') {
    return isPlaced || state !== 'removed' ? `doubled, left and is ${state}` : undefined;
  }
  if (state === 'removed') return `lost, removed as ${reason}`;
  if (visit.leave === 'too late' && !match) return `lost, was in a match and is ${state}`;
  if (ticket && ticket.id !== seat?.ticketId) return 'doubled, holds another ticket';
  // When somebody leaves a ready check, the others go to another room.
  if (visit.mode === 'checked') return undefined;
  const roomId = room?.id ?? match?.roomId;
  return visit.seats.every((told) => told.roomId === roomId) ? undefined : 'lost their seat';
}

async function inChunks<Item>(items: Item[], check: (item: Item) => Promise<void>): Promise<void> {
  for (let at = 0; at < items.length; at += CHUNK) {
    await Promise.all(items.slice(at, at + CHUNK).map(check));
  }
}
