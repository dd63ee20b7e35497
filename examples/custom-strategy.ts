// A strategy that keeps each room to one language.
import { createLobby, type Strategy, type Ticket } from 'lobby-sdk';

type Profile = { language: string };
const languageOf = (ticket: Ticket<Profile>) => ticket.players[0]?.data?.language;

const sameLanguage: Strategy<Profile> = {
  name: 'sameLanguage',
  place(ticket, view) {
    for (const room of view.rooms()) {
      const speaksIt = room.tickets.every((other) => languageOf(other) === languageOf(ticket));
      if (speaksIt) return { roomId: room.id };
    }
    return {}; // an empty room
  },
};

const lobby = createLobby<Profile>({ capacity: 2, strategy: sameLanguage });
lobby.on('match:started', ({ players }) => console.log(players.map(({ id }) => id).join(' v ')));

for (const id of ['en-1', 'fr-1', 'fr-2', 'en-2']) {
  await lobby.join({ id, data: { language: id.slice(0, 2) } });
}
await lobby.close();
