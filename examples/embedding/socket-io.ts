// A lobby on your own Socket.IO server. Clients emit `join` and `leave`, and hear `location`.
import { publicView, type Lobby, type Player } from 'lobby-sdk';
import type { Server } from 'socket.io';
import { refusal } from './refusal.js';

type Authenticate = (token: string) => Promise<Player | undefined>;

const CONNECTS = { burst: 30, perSecond: 0.5 };
const MAX_UNANSWERED = 20;

export function serveLobby(io: Server, lobby: Lobby, authenticate: Authenticate): void {
  async function push({ id }: { id: string }): Promise<void> {
    if (!io.sockets.adapter.rooms.has(`player:${id}`)) return; // Every process hears each event.
    const location = await lobby.locate(id);
    io.local.to(`player:${id}`).emit('location', location ? publicView(location, id) : null);
  }
  const pushAll = ({ players }: { players: readonly { id: string }[] }) =>
    void Promise.all(players.map(push)).catch(console.error);
  for (const news of ['queued', 'seated', 'removed'] as const) lobby.on(`ticket:${news}`, pushAll);
  for (const news of ['started', 'launched', 'finished', 'cancelled'] as const) {
    lobby.on(`match:${news}`, pushAll);
  }
  lobby.on('player:abandoned', ({ playerId }) => pushAll({ players: [{ id: playerId }] }));
  lobby.on('resync', () => io.sockets.sockets.forEach(({ data }) => pushAll({ players: [data] })));

  io.use(async (socket, next) => {
    const { token } = socket.handshake.auth;
    try {
      socket.data = typeof token === 'string' && (await authenticate(token));
    } catch (error) {
      return next(new Error(refusal(error).code));
    }
    next(socket.data ? undefined : new Error('UNAUTHENTICATED'));
  });

  io.on('connection', (socket) => {
    const player: Player = socket.data;
    void socket.join(`player:${player.id}`);
    const onReplaced = () => socket.disconnect();
    const connecting = lobby.connect(player.id, { onReplaced, rateLimit: CONNECTS });
    // Closing the transport, unlike `disconnect()`, makes the client try again.
    connecting.then(() => push(player)).catch(() => socket.conn.close());
    socket.on('disconnect', (reason) => {
      const excused = reason === 'server shutting down'; // A deploy is not the player's doing.
      connecting.then((held) => held.close({ excused })).catch(console.error);
    });

    let unanswered = 0;
    function answer(event: string, act: (mode?: string) => Promise<unknown>): void {
      socket.on(event, async (...args) => {
        if (++unanswered > MAX_UNANSWERED) return socket.disconnect(true);
        const reply = typeof args.at(-1) === 'function' ? args.pop() : () => {};
        reply(await act(args[0]).catch((error) => ({ error: refusal(error, player.id) })));
        unanswered--;
      });
    }
    // The client picks only the mode, which the lobby checks. Other options would let it cheat.
    answer('join', async (mode) => ({
      ticket: publicView(await lobby.enqueue(player, { mode }), player.id),
    }));
    answer('leave', async () => ({ left: await lobby.leave(player.id) }));
  });
}
