import { createHash } from 'node:crypto';
import type { Table, Transaction } from '@lobby-sdk/core';

/** What has been counted already, and until when that matters. Marks lapse when they are read. */
const marks: Table<number> = { name: 'marks' };

/** A short stand-in for some ids, so that one player's records never spell out another's id. */
export function markOf(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 16);
}

export function isMarked(tx: Transaction, key: string): boolean {
  return (tx.get(marks, key) ?? -Infinity) > tx.now;
}

/** @returns `false` if the mark was there already. */
export function mark(tx: Transaction, key: string, keptMs: number): boolean {
  if (isMarked(tx, key)) return false;
  for (const [other, until] of tx.entries(marks)) if (until <= tx.now) tx.delete(marks, other);
  tx.put(marks, key, tx.now + keptMs);
  return true;
}
