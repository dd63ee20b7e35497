// Installs and builds what is missing, so that any npm script works in a fresh clone.
// Arguments name further folders with dependencies of their own; --no-types builds faster.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const folder of ['.', ...process.argv.slice(2).filter((arg) => !arg.startsWith('--'))]) {
  const installed = modified(join(folder, 'node_modules', '.package-lock.json'));
  if (installed >= modified(join(folder, 'package-lock.json'))) continue;
  execSync('npm ci --include=dev --ignore-scripts', { cwd: folder, stdio: ['ignore', 2, 2] });
}
await import('./build.js');
