// Checked by `tsc`, and never run.
import { expectTypeOf } from 'vitest';
import { LobbyError, Refusal, type ErrorKind } from '../index.js';

declare const error: unknown;
if (error instanceof LobbyError) {
  void (error.code === 'QUEUE_FULL');
  // @ts-expect-error The code is misspelt.
  void (error.code === 'QUEUE_FUL');
  expectTypeOf(error.kind).toEqualTypeOf<ErrorKind>();
  expectTypeOf(error.hasCode('NO_GOLD')).toEqualTypeOf<boolean>();
}

declare const anyCode: string;
export const ownCodes: LobbyError[] = [
  new LobbyError('NO_GOLD', 'the purse is empty.'),
  new LobbyError(anyCode, 'the purse is empty.'),
  new Refusal('You need more gold.', { code: 'NO_GOLD' }),
];
// @ts-expect-error Only a Refusal makes a message fit for players.
void new LobbyError('NO_GOLD', 'the purse is empty.', { kind: 'refused' });
