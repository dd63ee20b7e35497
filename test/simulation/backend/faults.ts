// `npm run simulate:faults -- [text that a fault's name must hold]` shows that the simulation of the
// backend can fail. It puts each fault into a copy of the source, and runs seeds until one finds it.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAX_SEEDS = 300;
const root = fileURLToPath(new URL('../../..', import.meta.url));

/** By name: the file, the text of the fix, what it is replaced with, and what must then be found. */
const FAULTS = {
  'a match that everyone left is cancelled': [
    'lobby-sdk/src/commands/matches/abandon.ts',
    'else if (wasPlayed)',
    'else if (false)',
    /was played and reported/,
  ],
  'the last to leave is a leaver too': [
    'lobby-sdk/src/commands/matches/abandon.ts',
    'isUnopposed(before, playerId)',
    'false',
    /after all their opponents/,
  ],
  'a no-show keeps their rating': [
    'lobby-sdk/src/features/ratings/ladder/hooks.ts',
    'judgeForfeit(rules, match, id, at)',
    '[]',
    /left the rated match/,
  ],
  'a silent server’s result is refused': [
    'lobby-sdk/src/features/stages/servers/registry.ts',
    'else if (mayReport)',
    'else if (false)',
    /server-lost/,
  ],
  'a hopeless forced match is rated': [
    'lobby-sdk/src/model/matches/rated.ts',
    'CHANCE = 0.9',
    'CHANCE = 1',
    /forced match/,
  ],
  'uneven teams are rated': [
    'lobby-sdk/src/model/matches/rated.ts',
    '!hasEqualSides(room)',
    'false',
    /rated match .* has teams of/,
  ],
  'a picked room is rated': [
    'lobby-sdk/src/commands/tickets/join.ts',
    'picked: true',
    'picked: undefined',
    /a player picked/,
  ],
  'a party requeues against itself, rated': [
    'lobby-sdk/src/commands/matches/self-play.ts',
    'if (!match.selfPlay) return;',
    'return;',
    /played itself/,
  ],
  'a ban leaves a stage and a requeue alone': [
    'social/src/conduct/queue-evictions.ts',
    'obstacle && isBan(obstacle)',
    'false',
    /Guarantee 11/,
  ],
  'an outage is held against players': [
    'core/src/work/outages.ts',
    'SHORTEST_OUTAGE_MS = 500',
    'SHORTEST_OUTAGE_MS = Infinity',
    /Guarantee 12/,
  ],
  'a hook’s error reaches the client': [
    'lobby-sdk/src/model/refusals.ts',
    "kind: 'internal'",
    'kind: undefined',
    /Guarantee 13/,
  ],
  'a ready check shows the opponents': [
    'lobby-sdk/src/features/stages/choices/ready-check.ts',
    'anonymous: true',
    'anonymous: false',
    /in a ready check/,
  ],
};

const FIRST_FAILURE = `
  import { simulateBackend } from './test/simulation/backend/world.js';
  for (let seed = 0; seed < ${MAX_SEEDS}; seed++) {
    await simulateBackend(seed).catch(({ message }) => {
      console.log('seed ' + seed + ': ' + message);
      process.exit();
    });
  }
  process.exit(1);`;

const copy = mkdtempSync(join(tmpdir(), 'lobby-faults-'));
for (const path of ['packages', 'test', 'package.json', 'tsconfig.json', 'tsconfig.base.json'])
  cpSync(join(root, path), join(copy, path), { recursive: true });
symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
// The copy's packages must import each other, and not the built ones in node_modules.
const config = JSON.parse(readFileSync(join(copy, 'tsconfig.json'), 'utf8'));
writeFileSync(join(copy, 'tsconfig.json'), JSON.stringify({ ...config, include: ['**/*'] }));
writeFileSync(join(copy, 'first-failure.ts'), FIRST_FAILURE);

const chosen = Object.entries(FAULTS).filter(([name]) => name.includes(process.argv[2] ?? ''));
let found = 0;
for (const [name, [path, fix, fault, symptom]] of chosen) {
  const file = join(copy, 'packages', path);
  const source = readFileSync(file, 'utf8');
  if (!source.includes(fix)) throw new Error(`${path} no longer holds "${fix}".`);
  writeFileSync(file, source.replace(fix, fault));
  const { stdout } = spawnSync(process.execPath, ['--import', 'tsx', 'first-failure.ts'], {
    cwd: copy,
    encoding: 'utf8',
  });
  writeFileSync(file, source);
  const [seed] = /^seed \d+/.exec(stdout) ?? [`${MAX_SEEDS} seeds`];
  const finding = stdout
    .replace(`${seed}: `, '')
    .split('\n')
    .find((line) => symptom.test(line));
  if (finding) found++;
  console.log(`${name}\n  ${seed}: ${finding ?? `not found. ${stdout}`}`);
}
rmSync(copy, { recursive: true });
console.log(`${found} passed, ${chosen.length - found} failed`);
process.exitCode = found === chosen.length ? 0 : 1;
