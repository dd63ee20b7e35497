// The whole of the demo's matchmaking: a lobby, its plugins, parties, chat and a gateway.
import type { Server } from 'node:http';
import { createGateway, type Gateway } from '@lobby-sdk/gateway';
import { createChat, createParties } from '@lobby-sdk/social';
import { createLobby, Refusal, skillWindow, type Lobby, type Player } from 'lobby-sdk';
import { ladder, type Ladder } from 'lobby-sdk/ratings';
import { draft, readyCheck, rematch, summaries, veto } from 'lobby-sdk/stages';
import { Game } from './game.js';
import { ARENAS, HEROES } from './rules.js';

export interface Backend {
  lobby: Lobby;
  ladder: Ladder;
  gateway: Gateway;
  close(): Promise<void>;
}

export function createBackend(server: Server, sessions: Map<string, Player>): Backend {
  const ranks = ladder({ placementMatches: 0, smurfs: false, boosting: false });
  const plugins = {
    ladder: ranks,
    summaries: summaries({ ladder: ranks }),
    rematch: rematch({ rated: true }),
  };
  const games = new Map<string, Game>();

  const lobby: Lobby = createLobby({
    modes: { duel: { capacity: 2 }, doubles: { capacity: 4 } },
    teams: 2,
    // Far quicker than the defaults, so that there is something to watch.
    strategy: skillWindow({
      schedule: [50, 100, 150, 250, 400].map((window, step) => ({ afterMs: step * 2000, window })),
      maxWaitMs: 10_000,
      settledDeviation: Infinity,
    }),
    stages: [
      readyCheck(),
      veto({ options: Object.keys(ARENAS) }),
      draft({ options: Object.keys(HEROES) }),
    ],
    plugins: Object.values(plugins),
    onMatch(match) {
      if (games.has(match.id)) return;
      const game = new Game(match, {
        onChange: (view) => match.players.forEach(({ id }) => gateway.send(id, view)),
        onEnd(report) {
          games.delete(match.id);
          lobby.finish(match.id, report).catch(console.error);
        },
      });
      games.set(match.id, game);
    },
  });
  lobby.on('match:cancelled', ({ id }) => {
    games.get(id)?.stop();
    games.delete(id);
  });

  async function gameOf(player: Player): Promise<Game> {
    const game = games.get((await lobby.locate(player.id))?.room?.matchId ?? '');
    if (game) return game;
    throw new Refusal('you are not in a game.', { code: 'NOT_IN_MATCH' });
  }

  const parties = createParties({ lobby, maxSize: 2 });
  const chat = createChat({ lobby, parties, maxLength: 200, defaults: { team: false } });
  const gateway = createGateway({
    server,
    lobby,
    authenticate: (token) => sessions.get(token),
    parties,
    chat,
    ...plugins,
    abandonOnDisconnect: true,
    calls: {
      game: async (player) => (await gameOf(player)).view,
      move: async (player, move) => (await gameOf(player)).play(player.id, move),
    },
  });

  async function close(): Promise<void> {
    await gateway.close();
    await Promise.all([chat.close(), parties.close()]);
    await lobby.close();
    for (const game of games.values()) game.stop();
  }
  return { lobby, ladder: ranks, gateway, close };
}
