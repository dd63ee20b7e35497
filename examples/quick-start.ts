// Seats four players, plays their match and finishes it.
import { createLobby } from 'lobby-sdk';

const lobby = createLobby({
  rooms: 3,
  capacity: 4,
  // Start your game here. What you return reaches the players as match.connection.
  onMatch: (match) => ({ url: `wss://game.example/${match.id}` }),
});

lobby.on('match:launched', async (match) => {
  console.log(`${match.players.map(({ id }) => id).join(', ')} connect to`, match.connection);
  await lobby.finish(match.id, { ranks: [1, 2, 3, 4] });
});

for (const id of ['p1', 'p2', 'p3', 'p4']) {
  const seat = await lobby.join({ id });
  console.log(`${id} sits in ${seat.roomId}`);
}
await lobby.idle();
await lobby.close();
