import { createHash } from 'node:crypto';

/** Turns any strings into a key that is safe and short enough for an index. */
export const hash = (...texts: string[]): string =>
  createHash('sha256').update(JSON.stringify(texts)).digest('base64url');

/** The database's clock, in epoch milliseconds. */
export const NOW = '(extract(epoch FROM clock_timestamp()) * 1000)::float8';
