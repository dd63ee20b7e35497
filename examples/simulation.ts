// `npm start`: 18 players arrive within 100 ms at 3 permanent rooms of 3, and play for 300 ms.
import { setTimeout as sleep } from 'node:timers/promises';
import { createLobby } from 'lobby-sdk';

const [PLAYERS, ARRIVAL_MS, MATCH_MS] = [18, 100, 300];
const startedAt = performance.now();
const labels = new Map<string, string>();
let finished = 0;

const lobby = createLobby({
  rooms: ['red', 'green', 'blue'].map((id, priority) => ({ id, priority })),
  capacity: 3,
  onMatch: (match) => void setTimeout(() => lobby.finish(match.id), MATCH_MS),
});
lobby.on('room:created', (room) => labels.set(room.id, `extra ${labels.size + 1}`));
lobby.on('match:finished', () => finished++);

async function show(title: string): Promise<number> {
  const { rooms } = await lobby.status();
  console.log(`\n${Math.round(performance.now() - startedAt)} ms: ${title}`);
  const rows = rooms.map(({ id, kind, state, players, capacity }) => [
    labels.get(id) ?? id,
    kind,
    state,
    `${players.length}/${capacity}`,
    players.map((player) => player.id).join(' '),
  ]);
  for (const row of [['ROOM', 'KIND', 'STATE', 'SEATS', 'PLAYERS'], ...rows]) {
    console.log(`  ${row.map((cell) => cell.padEnd(13)).join('')}`.trimEnd());
  }
  return rooms.filter((room) => room.kind === 'dynamic').length;
}

await show('the lobby opens');
await Promise.all(
  Array.from({ length: PLAYERS }, async (_, i) => {
    await sleep((i * ARRIVAL_MS) / PLAYERS);
    await lobby.join({ id: `p${i + 1}` });
    if (i === 4 || i === 10 || i === PLAYERS - 1) await show(`${i + 1} players have arrived`);
  }),
);
await lobby.idle();
const left = await show('every match is over');
console.log(`\n${finished} matches played; ${labels.size} dynamic rooms made, ${left} left.`);
await lobby.close();
