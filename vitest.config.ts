import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const packages = fileURLToPath(new URL('packages', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^lobby-sdk$/, replacement: `${packages}/lobby-sdk/src/index.ts` },
      { find: /^lobby-sdk\/(.+)$/, replacement: `${packages}/lobby-sdk/src/$1/index.ts` },
      { find: /^@lobby-sdk\/([^/]+)$/, replacement: `${packages}/$1/src/index.ts` },
      { find: /^@lobby-sdk\/([^/]+)\/(.+)$/, replacement: `${packages}/$1/src/$2/index.ts` },
    ],
  },
  test: {
    include: ['{packages,examples,test}/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
