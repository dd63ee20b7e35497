// Checked by `tsc`, and never run.
import type { Json, PublicLocation } from 'lobby-sdk';
import { expectTypeOf } from 'vitest';
import { connect, type Client, type GatewayError } from './index.js';

const plain = await connect('ws://game.example', { token: 'token' });
void plain.act({ type: 'accept' });
void plain.act({ type: 'ban', option: 'dunes' });
// @ts-expect-error The action is misspelt.
void plain.act({ type: 'acept' });
// @ts-expect-error A vote needs its option.
void plain.act({ type: 'vote' });
void plain.request('act', { type: 'anything' });
expectTypeOf(plain.location?.match?.connection).toEqualTypeOf<Json | undefined>();
export const location: PublicLocation | null = plain.location;

type Address = { host: string; port: number };
interface PickSide {
  type: 'side';
  side: 'attack' | 'defend';
}
const typed = await connect<Address, PickSide>('ws://game.example', { token: 'token' });
void typed.act({ type: 'side', side: 'attack' });
void typed.act({ type: 'accept' });
// @ts-expect-error There is no such side.
void typed.act({ type: 'side', side: 'middle' });

const { match } = await typed.waitFor(({ match }) => match?.connection?.port);
expectTypeOf(match?.connection).toEqualTypeOf<Address | undefined>();
expectTypeOf(typed.location?.match?.connection).toEqualTypeOf<Address | undefined>();
expectTypeOf(typed.latest('location')?.match?.connection).toEqualTypeOf<Address | undefined>();
typed.on('location', (now) =>
  expectTypeOf(now?.match?.connection).toEqualTypeOf<Address | undefined>(),
);
export const anyClient: Client = typed;

declare const error: GatewayError;
void (error.code === 'UNREACHABLE' || error.code === 'QUEUE_FULL' || error.hasCode('NO_GOLD'));
// @ts-expect-error The code is misspelt.
void (error.code === 'QUEUE_FUL');
