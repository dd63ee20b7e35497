import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEBIAN = '/usr/lib/postgresql';

function pgCtl(): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => +b - +a) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
    ...(process.env.PATH?.split(':') ?? []),
  ];
  const found = folders.map((folder) => join(folder, 'pg_ctl')).find((file) => existsSync(file));
  if (found) return found;
  throw new Error('This test needs PostgreSQL. Install it with `sudo apt-get install postgresql`.');
}

/** Starts a throwaway PostgreSQL that listens only on a socket in its own private folder. */
export function startPostgres(): { url: string; restart(): void; stop(): void } {
  const command = pgCtl();
  const folder = mkdtempSync(join(tmpdir(), 'lobby-postgres-'));
  // PostgreSQL refuses to run as root.
  const nobody = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid?.() === 0 ? { uid: nobody('-u'), gid: nobody('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const control = (...args: string[]): void =>
    void execFileSync(command, ['-D', join(folder, 'data'), ...args], { ...user, cwd: folder });

  const log = ['-l', join(folder, 'log')];
  control('initdb', '-o', '--username=lobby --auth=trust --encoding=UTF8 --no-locale --no-sync');
  control('start', ...log, '-o', `-c listen_addresses='' -k ${folder}`);
  return {
    url: `postgres://lobby@/postgres?host=${folder}`,
    restart: () => control('restart', '--mode=immediate', ...log),
    stop() {
      control('stop', '--mode=immediate');
      rmSync(folder, { recursive: true });
    },
  };
}
