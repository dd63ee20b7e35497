import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

it('plays a dodge, a rated match and a rematch on a game server in the players’ region', async () => {
  const main = fileURLToPath(new URL('main.ts', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', main], {
    timeout: 55_000,
  });
  expect(stdout).toMatch(/^quitter dodged\nOffered to eu-1\nRated match[^]*\nUnrated match/);
  expect(stdout.match(/^Ended \d+ to \d+\. Best player bot-/gm)).toHaveLength(2);
  expect(stdout.match(/(win|draw|loss), -?\d+ points/g)).toHaveLength(10);
});
