import { LobbyError, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { members } from '../groups/records.js';

export interface Sizes {
  readonly maxSize: number;
  readonly modes: ReadonlyMap<string, { readonly maxSize?: number }>;
}

export function maxSizeIn({ maxSize, modes }: Sizes, mode: string | undefined): number {
  return (mode === undefined ? undefined : modes.get(mode)?.maxSize) ?? maxSize;
}

export function requireFit(tx: Transaction, sizes: Sizes, mode: string | undefined): void {
  const [size, maxSize] = [tx.count(members), maxSizeIn(sizes, mode)];
  if (size <= maxSize) return;
  const where = mode === undefined ? 'without a mode' : `in ${quote(mode)}`;
  const message = `a party holds ${maxSize} at most ${where}, and this one has ${size}. Choose another mode.`;
  throw new LobbyError('PARTY_TOO_LARGE', message);
}
