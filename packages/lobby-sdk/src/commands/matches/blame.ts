import { withMatch, type MatchedRoom } from '../../model/matches/match.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { reportOutcome } from './outcomes.js';

// A player who gives up on a game that never started, or whose server has died, has done nothing
// wrong. When they leave, the lobby cannot know that yet. So it judges them once it does.

/** Whoever leaves sooner than this after the start has not been kept waiting. */
const PATIENCE_MS = 10_000;
const FAULTS = ['no-server', 'launch-failed', 'server-lost', 'expired'];

/** Holds a leaver's going against them: plugins are told, and a rated match is lost. */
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

/** The same for a match that is called off, which may never have run. */
export function judgeCancelled(
  tx: LobbyTransaction,
  room: MatchedRoom,
  reason: string,
): MatchedRoom {
  const isFault = FAULTS.includes(reason);
  return judge(tx, room, (leftAt) => !isFault && leftAt - room.match.startedAt < PATIENCE_MS);
}

function judge(
  tx: LobbyTransaction,
  room: MatchedRoom,
  isGuilty: (leftAt: number) => boolean,
): MatchedRoom {
  const { unjudged, abandoned, excused = [] } = room.match;
  if (!unjudged) return room;
  const cleared = unjudged.filter(([, at]) => !isGuilty(at)).map(([id]) => id);
  let judged = withMatch(room, {
    unjudged: undefined,
    abandoned: abandoned!.filter((id) => !cleared.includes(id)),
    ...(cleared.length > 0 && { excused: [...excused, ...cleared] }),
  });
  for (const [id] of unjudged) if (!cleared.includes(id)) judged = blame(tx, judged, id, 'abandon');
  return judged;
}

/** The game is there after all, so those who left while that was in doubt have quit it. */
export function confirmGame(tx: LobbyTransaction, matchId: string): void {
  const room = tx.match(matchId);
  if (room?.match.unjudged) tx.putMatch(blameUnjudged(tx, room));
}
