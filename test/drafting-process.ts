// Starts a draft on Redis, makes its first pick, and then waits to be killed.
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createLobby } from 'lobby-sdk';
import { draft } from 'lobby-sdk/stages';

const { url, rules } = JSON.parse(process.argv[2]!);
const lobby = createLobby({
  name: 'killed',
  capacity: 4,
  teams: 2,
  stages: [draft(rules)],
  store: redisStore({ url }),
});
await Promise.all([...'abcd'].map((id) => lobby.enqueue({ id })));
const first = (await lobby.locate('a'))!.match!.teams[0]![0]!.id;
await lobby.act(first, { type: 'lock', option: 'axe' });
process.on('disconnect', () => process.exit());
process.send!({ first, deadline: (await lobby.locate('a'))!.stage!.deadline });
