import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LobbyError } from '@lobby-sdk/core';
import { ERROR_KINDS } from '@lobby-sdk/core/internal';
import { GatewayError } from '@lobby-sdk/gateway/client';
import { publicError } from 'lobby-sdk';
import { expect, it } from 'vitest';
import { root } from './programs.js';

// The constructors take any string, for games' own codes, so the compiler cannot check this.
it('lists every code that the packages construct an error with', () => {
  const packages = join(root, 'packages');
  const codes = readdirSync(packages)
    .map((name) => join(packages, name, 'src'))
    .flatMap((src) => readdirSync(src, { recursive: true }).map((file) => join(src, file)))
    .filter((file) => /(?<!\.test|\.test-d)\.ts$/.test(file))
    .flatMap((file) => [
      ...readFileSync(file, 'utf8').matchAll(/(?:new LobbyError\(\s*|\bcode: )'([A-Z_]+)'/g),
    ])
    .map(([, code]) => code);
  expect(codes).toContain('QUEUE_FULL');
  const onlyForClients = ['INTERNAL', 'UNAVAILABLE'];
  expect(codes.filter((code) => !(code in ERROR_KINDS || onlyForClients.includes(code)))).toEqual(
    [],
  );
});

it('gives a client the same kind as the server, for each code that reaches it', () => {
  for (const [code, kind] of Object.entries(ERROR_KINDS)) {
    if (publicError(new LobbyError(code, 'no.')).code !== code) continue;
    expect([code, new GatewayError(code, 'no.').kind]).toEqual([code, kind]);
  }
});

it('hides a code that the table lacks', () => {
  expect(publicError(new LobbyError('NO_GOLD', 'secret')).code).toBe('INTERNAL');
  expect(publicError(new GatewayError('NO_GOLD', 'secret')).code).toBe('INTERNAL');
});
