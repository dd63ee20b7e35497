import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program to its end and gives what it printed. It fails if the program does, or hangs. */
export async function run(file: string, args: string[], options = {}) {
  const settings = { cwd: root, timeout: 120_000, maxBuffer: 2 ** 26, ...options };
  try {
    return (await promisify(execFile)(file, args, settings)).stdout;
  } catch (error) {
    const how = error.killed ? 'did not exit' : 'failed';
    throw new Error(`${file} ${args.join(' ')} ${how}:\n${error.stdout}${error.stderr}`, {
      cause: error,
    });
  }
}

/** Runs TypeScript against the built packages, as a user's program would see them. */
export const runTypeScript = (file: string, env = {}) =>
  run(process.execPath, ['--import', 'tsx', file], {
    env: { ...process.env, TSX_TSCONFIG_PATH: 'tsconfig.base.json', ...env },
    timeout: 50_000,
  });
