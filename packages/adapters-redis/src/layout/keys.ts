import type { Listing } from '@lobby-sdk/core';

const UNSAFE = /[%{}\p{Surrogate}]/gu;

const escape = (char: string): string => `%${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * The hash that holds a partition's head and records. One key, so Redis can never evict or expire a
 * part of them. The braces keep the partition's log in the same Cluster slot.
 */
export function keyOf(prefix: string, partition: string): string {
  return `${prefix}{${partition.replace(UNSAFE, escape) || '%'}}`;
}

export const logKeyOf = (key: string): string => `${key}:log`;

/** Ends a partition's channel, since all databases of a server share their channels. */
export const channelSuffix = (db: number): string => `@${db}`;

const ITEMS = ':items';

/** The hash that holds a collection's records. */
export const itemsKeyOf = (key: string): string => key + ITEMS;

/** The sorted set of one of a collection's tables, which is given as JSON. */
export const orderKeyOf = (key: string, table: string): string => `${key}:order:${table}`;

/** The `SCAN` pattern for the keys of every name that starts with `start`. */
export function patternOf(prefix: string, start: string): string {
  return `${`${prefix}{${start.replace(UNSAFE, escape)}`.replace(/[*?[\]\\]/g, '\\$&')}*`;
}

/** The names that some of the store's hashes stand for. */
export function namesOf(
  prefix: string,
  keys: readonly string[],
): Pick<Listing, 'partitions' | 'collections'> {
  const ending = (end: string): string[] =>
    keys
      .filter(
        (key) => key.indexOf('}', prefix.length) === key.length - end.length && key.endsWith(end),
      )
      .map((key) => key.slice(prefix.length + 1, -end.length))
      .map((name) =>
        name.replace(/%(\w{4})?/g, (_escape, code?: string) =>
          code ? String.fromCharCode(parseInt(code, 16)) : '',
        ),
      );
  return { partitions: ending('}'), collections: ending(`}${ITEMS}`) };
}
