import { withMatch, type MatchedRoom } from '../../model/matches/match.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { reportOutcome } from './outcomes.js';

// A player who gives up on a game that never started, or whose server has died, has done nothing
// wrong. The lobby cannot tell that at the moment they leave, so it judges them later, once it
// knows whether the game ran.

/** A player who leaves sooner than this after the start cannot claim to have been kept waiting. */
const PATIENCE_MS = 10_000;
const GAME_FAULT_REASONS = ['no-server', 'launch-failed', 'server-lost', 'expired'];

/**
 * Blames a player for leaving. Plugins get an outcome, and the player forfeits the match if it is
 * rated.
 */
export function blame(
  tx: LobbyTransaction,
  room: MatchedRoom,
  playerId: string,
  type: 'abandon' | 'no-show',
): MatchedRoom {
  const { rated, forfeited = [] } = room.match;
  const blamed = rated ? withMatch(room, { forfeited: [...forfeited, playerId] }) : room;
  reportOutcome(tx, type, blamed, [playerId]);
  return blamed;
}

/** Judges those who left while the game was in doubt, now that it is known to have run. */
export function blameUnjudged(tx: LobbyTransaction, room: MatchedRoom): MatchedRoom {
  return judge(tx, room, () => true);
}

/**
 * Judges those who left a match that is now cancelled, and may never have run. They are blamed only
 * if they left early and the game was not at fault.
 */
export function judgeCancelled(
  tx: LobbyTransaction,
  room: MatchedRoom,
  reason: string,
): MatchedRoom {
  const isFault = GAME_FAULT_REASONS.includes(reason);
  return judge(tx, room, (leftAt) => !isFault && leftAt - room.match.startedAt < PATIENCE_MS);
}

function judge(
  tx: LobbyTransaction,
  room: MatchedRoom,
  isToBlame: (leftAt: number) => boolean,
): MatchedRoom {
  const { unjudged, abandoned, excused = [] } = room.match;
  if (!unjudged) return room;
  const cleared = unjudged.filter(([, at]) => !isToBlame(at)).map(([id]) => id);
  let judged = withMatch(room, {
    unjudged: undefined,
    abandoned: abandoned!.filter((id) => !cleared.includes(id)),
    ...(cleared.length > 0 && { excused: [...excused, ...cleared] }),
  });
  for (const [id] of unjudged) if (!cleared.includes(id)) judged = blame(tx, judged, id, 'abandon');
  return judged;
}

/** Records that a match's game is running, which blames those who left while that was in doubt. */
export function confirmGame(tx: LobbyTransaction, matchId: string): void {
  const room = tx.match(matchId);
  if (room?.match.unjudged) tx.putMatch(blameUnjudged(tx, room));
}
