import type { DraftResult, VetoResult } from 'lobby-sdk/stages';
import { runBot } from './bot.js';
import { lobby, results } from './matchmaker.js';
import { startGameServer } from './server-api.js';

const finished: string[] = [];
lobby.on('match:finished', (match) => finished.push(match.id));
lobby.on('ticket:removed', ({ players, reason }) => console.log(`${players[0]!.id} ${reason}`));
lobby.on('servers:offered', (offer) =>
  console.log(`Offered to ${(offer as { serverId: string }).serverId}`),
);
lobby.on('match:launched', ({ stages, teams, rated }) => {
  const { veto, draft } = stages as { veto: VetoResult; draft: DraftResult };
  console.log(
    `${rated ? 'Rated' : 'Unrated'} match on ${veto.choice}, without ${draft.bans.join(' and ')}`,
  );
  for (const team of teams)
    console.log(`  ${team.map(({ id }) => `${id} as ${draft.picks[id]}`).join(', ')}`);
});

const servers = await Promise.all([startGameServer('eu-1', 'eu'), startGameServer('us-1', 'us')]);

// Nine bots meet one that declines. They keep their place, and a tenth fills the room again.
const bots = Array.from({ length: 9 }, (_, i) => runBot(`bot-${i + 1}`));
await runBot('quitter', { dodges: true });
await Promise.all([...bots, runBot('bot-10')]);

for (const matchId of finished) {
  const { scores, bestPlayer, playOfTheGame, ratingChanges = {} } = (await results.get(matchId))!;
  console.log(
    `Ended ${scores!.join(' to ')}. Best player ${bestPlayer}, play of the game ${playOfTheGame!.playerId}`,
  );
  for (const [id, { delta, outcome }] of Object.entries(ratingChanges))
    console.log(`  ${id}: ${outcome}, ${Math.round(delta)} points`);
}

for (const server of servers) server.disconnect();
await lobby.close();
