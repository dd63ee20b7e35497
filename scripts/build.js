// Builds each package whose output is older than its sources, in dependency order.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const withTypes = !process.argv.includes('--no-types');
const { workspaces } = JSON.parse(readFileSync('package.json', 'utf8'));
const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

for (const folder of workspaces) {
  const sources = readdirSync(join(folder, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .map((file) => join(folder, 'src', file));
  const inputs = [...sources, join(folder, 'package.json'), 'tsup.config.ts'];
  const built = modified(join(folder, 'dist', withTypes ? 'index.d.ts' : 'index.js'));
  if (inputs.every((input) => modified(input) < built)) continue;

  console.error(`Building ${folder}`);
  execSync(`npm run --silent build${withTypes ? '' : ' -- --no-dts'}`, {
    cwd: folder,
    stdio: ['ignore', 2, 2],
  });
}
