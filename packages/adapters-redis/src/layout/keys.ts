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
