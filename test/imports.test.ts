// The rules on imports are run by `npm run lint`. This shows that each of them can fail.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

const typeFrom = (path: string) => `import type { A } from '${path}.js'; export type B = A;`;
const LEAF = 'export type A = 1;';

it('rejects an import against the layers, a cycle of types, and a feature that reaches inside', () => {
  const root = mkdtempSync(join(tmpdir(), 'imports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = {
    'lobby-sdk/src/model/room.ts': typeFrom('../commands/join'),
    'lobby-sdk/src/commands/join.ts': LEAF,
    'lobby-sdk/src/features/stages/vote.ts': typeFrom('../../commands/join'),
    'lobby-sdk/src/features/stages/index.ts': LEAF,
    'lobby-sdk/src/index.ts': typeFrom('./features/stages/index'),
    'social/src/chat.ts': typeFrom('./friends'),
    'social/src/friends.ts': typeFrom('./chat'),
    'social/src/clans.ts': typeFrom('./missing'),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, 'packages', path)), { recursive: true });
    writeFileSync(join(root, 'packages', path), text);
  }
  const args = [
    'packages',
    '--config',
    resolve('.dependency-cruiser.cjs'),
    '--output-type',
    'json',
  ];
  const { stdout } = spawnSync(resolve('node_modules/.bin/depcruise'), args, { cwd: root });
  const { violations } = JSON.parse(String(stdout)).summary;
  expect(violations.map(({ rule }) => rule.name).sort()).toEqual([
    'features-use-the-public-entry',
    'model-imports-only-earlier-layers',
    'no-cycles',
    'no-unresolved',
    'the-entry-loads-no-feature',
  ]);
});
