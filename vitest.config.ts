import { fileURLToPath } from 'node:url';
import { defaultExclude, defineConfig } from 'vitest/config';

const packages = fileURLToPath(new URL('packages', import.meta.url));

const folders = '{packages,examples,test}/**';
const inBrowser = `${folders}/*.browser.test.ts`;

export default defineConfig({
  resolve: {
    alias: [
      { find: /^lobby-sdk$/, replacement: `${packages}/lobby-sdk/src/index.ts` },
      { find: /^lobby-sdk\/(.+)$/, replacement: `${packages}/lobby-sdk/src/features/$1/index.ts` },
      { find: /^@lobby-sdk\/([^/]+)$/, replacement: `${packages}/$1/src/index.ts` },
      { find: /^@lobby-sdk\/([^/]+)\/(.+)$/, replacement: `${packages}/$1/src/$2/index.ts` },
    ],
  },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: [`${folders}/*.test.ts`],
          exclude: [...defaultExclude, inBrowser],
        },
      },
      { extends: true, test: { name: 'browser', include: [inBrowser] } },
    ],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
