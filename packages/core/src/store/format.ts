import { LobbyError, quote } from '../contracts/error.js';

/** Refuses data that a later release wrote. */
export function checkFormat(name: string, stored: number | undefined, known: number): void {
  if (stored === undefined || !(stored > known)) return;
  throw new LobbyError(
    'FORMAT_TOO_NEW',
    `${quote(name)} is stored in format ${stored}, and this process knows format ${known}. Upgrade it to the release that the other processes run.`,
  );
}

/** A record's version in a collection starts with the format of its value. */
export const versionOf = (format: number, writeId: string): string => `${format}:${writeId}`;

export const formatOf = (version: string): number => parseInt(version);
