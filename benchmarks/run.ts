// `npm run bench` runs the seating benchmark; `npm run bench -- NAME` or `-- all` runs others.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const shared = ['run', 'load', 'colyseus'];
const folder = fileURLToPath(new URL('.', import.meta.url));
const known = readdirSync(folder)
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.slice(0, -3))
  .filter((name) => !shared.includes(name));

const [name = 'seating', ...rest] = process.argv.slice(2);
if (name !== 'all' && !known.includes(name)) {
  console.error(`There is no benchmark "${name}". Choose from: all, ${known.join(', ')}.`);
  process.exit(1);
}
for (const each of name === 'all' ? known : [name]) {
  console.log(`\n${each}`);
  const args = [...process.execArgv, `${folder}${each}.ts`, ...rest];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
