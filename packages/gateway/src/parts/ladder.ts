import type { Ladder, RatingChange } from 'lobby-sdk/ratings';
import type { RankChange } from '../protocol/after-match.js';
import { aMatch, aMode } from '../protocol/params.js';
import type { PartContext } from './all.js';
import { handle, type Part, type Under } from './part.js';

/** Shows players their own rank. The hidden rating and the ladder's suspicions stay here. */
export function ladderPart(ladder: Ladder, context: PartContext): Part<Under<'ladder'>> {
  const { settings, players, report } = context;
  async function changeOf(playerId: string, matchId: string): Promise<RankChange | undefined> {
    const change = await ladder.changeOf(playerId, matchId);
    return change && toRankChange(change);
  }
  async function tell(playerId: string, matchId: string): Promise<void> {
    const change = players.has(playerId) && (await changeOf(playerId, matchId));
    if (change) players.get(playerId)?.push('ladder.change', change);
  }
  return {
    handlers: {
      'ladder.standing': handle(aMode, async ({ player }, choice) => {
        const standing = await ladder.get(player.id, choice);
        const { rank, matches, wins, draws, losses, placementsLeft, season } = standing;
        return { rank, matches, wins, draws, losses, placementsLeft, season };
      }),
      'ladder.change': handle(aMatch, ({ player }, { matchId }) => changeOf(player.id, matchId)),
    },
    unsubscribes: [
      settings.lobby.on(`${ladder.name}:rated`, (news) => {
        const { matchId, playerIds } = news as { matchId: string; playerIds: string[] };
        for (const playerId of playerIds) tell(playerId, matchId).catch(report);
      }),
    ],
  };
}

export function toRankChange({ matchId, mode, outcome, before, after }: RatingChange): RankChange {
  return { matchId, mode, outcome, before: before.rank, after: after.rank };
}
