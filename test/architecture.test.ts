import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

it('names only files that exist in the tour of the architecture', () => {
  const text = readFileSync('docs/architecture.md', 'utf8');
  const paths = text.match(/(?<=`)(model|commands|reactions|runtime|api|features)\/[^`]*/g);
  expect(paths.length).toBeGreaterThan(15);
  expect(paths.filter((path) => !existsSync(`packages/lobby-sdk/src/${path}`))).toEqual([]);
});
