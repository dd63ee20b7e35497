import type { Ladder } from 'lobby-sdk/ratings';
import { aMatch, aMode } from '../protocol/params.js';
import { handle, type Part, type PartContext, type Under } from './part.js';

/** Shows players their own rank. The hidden rating and the ladder's suspicions stay here. */
export function ladderPart(ladder: Ladder, context: PartContext): Part<Under<'ladder'>> {
  const { settings, players, report } = context;
  async function tell(playerId: string, matchId: string): Promise<void> {
    const change = players.has(playerId) && (await ladder.rankChangeOf(playerId, matchId));
    if (change) players.get(playerId)?.push('ladder.change', change);
  }
  return {
    handlers: {
      'ladder.standing': handle(aMode, async ({ player }, choice) => {
        const standing = await ladder.get(player.id, choice);
        const { rank, matches, wins, draws, losses, placementsLeft, season } = standing;
        return { rank, matches, wins, draws, losses, placementsLeft, season };
      }),
      'ladder.change': handle(aMatch, ({ player }, { matchId }) =>
        ladder.rankChangeOf(player.id, matchId),
      ),
    },
    close: settings.lobby.on(`${ladder.name}:rated`, (news) => {
      const { matchId, playerIds } = news as { matchId: string; playerIds: string[] };
      for (const playerId of playerIds) tell(playerId, matchId).catch(report);
    }),
  };
}
