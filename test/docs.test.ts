// Every TypeScript block in the documentation is a whole program, which must compile and run.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { root, run, runTypeScript } from './programs.js';
import { startRedis } from './redis-server.js';

const folder = join(root, '.cache', 'docs');
const filesIn = (path: string) =>
  readdirSync(join(root, path), { recursive: true }).map((file) => join(path, file));
const packages = readdirSync(join(root, 'packages')).map((name) => `packages/${name}`);
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...filesIn('docs'),
  ...packages.map((path) => `${path}/README.md`),
].filter((file) => file.endsWith('.md'));
const sources = packages
  .flatMap((path) => filesIn(`${path}/src`))
  .filter((file) => /(?<!test)\.ts$/.test(file));
const read = (file: string) => readFileSync(join(root, file), 'utf8');

const programs = [...pages, ...sources].flatMap((page) => {
  const text = page.endsWith('.md') ? read(page) : read(page).replace(/^ *\* ?/gm, '');
  return [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code], i) => ({
    title: `${page}, block ${i + 1}`,
    file: join(folder, `${page.replace(/\W/g, '-')}-${i + 1}.ts`),
    code,
  }));
});

describe('code in the documentation', () => {
  let redis;
  beforeAll(async () => {
    redis = await startRedis({ config: [`databases ${programs.length}`] });
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const { file, code } of programs) writeFileSync(file, `${code}\nexport {};\n`);
    const compilerOptions = { module: 'nodenext', moduleResolution: 'nodenext' };
    writeFileSync(
      join(folder, 'tsconfig.json'),
      JSON.stringify({ extends: '../../tsconfig.base.json', compilerOptions }),
    );
  });
  afterAll(() => redis.stop());

  it('compiles against the published types', { timeout: 180_000 }, async () => {
    expect(await run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', folder])).toBe('');
  });

  it.each(programs.map((program, db) => [program.title, program.file, db]))(
    'runs: %s',
    async (_title, file, db) => {
      await expect(runTypeScript(file, { REDIS_URL: `${redis.url}/${db}` })).resolves.toBeTypeOf(
        'string',
      );
    },
  );
});

it('links only to files that exist', () => {
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```.*?^```/gms, '')
        .matchAll(/\]\((?!https?:|#)([^)#]+)/g),
    ]
      .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});
