// The lobby matches, and a Colyseus room hosts each match. The first player to `press` wins.
import { matchMaker, Room, type Client, type Delayed, type Server } from '@colyseus/core';
import { publicView, type Lobby, type Match, type Player } from 'lobby-sdk';

type Authenticate = (token: string) => Promise<Player | undefined>;

/** The lobby's `onMatch`. It may run twice, so the room takes the match's id. */
export async function launch(match: Match): Promise<{ roomId: string }> {
  const [made] = await matchMaker.query({ roomId: match.id });
  return { roomId: (made ?? (await matchMaker.createRoom('game', { match }))).roomId };
}

export function hostMatches(server: Server, lobby: Lobby, auth: Authenticate, graceMs = 30_000) {
  const isIn = async (matchId: string, id: string) =>
    (await lobby.locate(id))?.room?.matchId === matchId;
  class Game extends Room {
    private readonly absences = new Map<string, Delayed>();
    static override async onAuth(token?: string) {
      return token && (await auth(token).catch(console.error))?.id;
    }
    override onCreate({ match }: { match: Match }) {
      this.roomId = match.id;
      this.autoDispose = false; // An empty room waits for its players to come back.
      for (const { id } of match.players) this.waitFor(id);
      this.onMessage('press', (client) => {
        if (client.userData === undefined) return; // Not admitted.
        const ranks = match.teams.map((team) => (team.some((p) => p.id === client.auth) ? 1 : 2));
        lobby.finish(match.id, { ranks }).catch(console.error);
      });
    }
    override async onJoin(client: Client) {
      // Colyseus sends what is thrown here to the client, and a store's error names its host.
      const isPlayer = await isIn(this.roomId, client.auth).catch(console.error);
      if (!isPlayer) throw new Error('You are not in this match.');
      client.userData = client.auth;
    }
    override onLeave(client: Client) {
      if (client.userData !== undefined) this.waitFor(client.userData);
    }
    private waitFor(id: string) {
      const giveUp = async () => {
        if (this.clients.some((client) => client.auth === id)) return;
        await lobby.abandon(id, { matchId: this.roomId });
      };
      this.absences.get(id)?.clear();
      const timer = this.clock.setTimeout(() => giveUp().catch(console.error), graceMs);
      this.absences.set(id, timer);
    }
  }
  server.define('game', Game);
  matchMaker.controller.exposedMethods = ['joinById']; // Or a client could create a forged match.
  // A match that everyone has left is released, and this game then has no result to give.
  for (const end of ['match:finished', 'match:cancelled', 'match:released'] as const) {
    lobby.on(end, async (match) => {
      const room = matchMaker.getLocalRoomById(match.id);
      room?.broadcast('ended', publicView(match));
      await room?.disconnect();
    });
  }
}
