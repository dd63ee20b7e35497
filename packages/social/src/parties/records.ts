import type { Table, Transaction } from '@lobby-sdk/core';
import type { GroupInfo } from '../groups/records.js';
import type { PartiesOptions } from './party.js';

export type PartyLobby = NonNullable<PartiesOptions['lobby']>;

export interface PartyInfo extends GroupInfo {
  readonly mode?: string;
  readonly activeAt: number;
  /** The last ticket that it asked for. */
  readonly ticket?: PartyTicket;
}

/** Written before the lobby is asked, so that a crash cannot leave a ticket that nobody knows of. */
export interface PartyTicket {
  readonly token: string;
  readonly playerIds: readonly string[];
  readonly askedAt: number;
  /** Absent until the lobby's answer is stored. */
  readonly id?: string;
  /** Whether the members have changed since. */
  readonly outdated?: boolean;
  /** Those of `playerIds` who have left the party since. Both lists then hold a digest of the id. */
  readonly left?: readonly string[];
}

export const partyInfos: Table<PartyInfo> = { name: 'party' };

/** Changes a party, which also puts off its end for being idle. */
export function touch(tx: Transaction, changes?: Partial<PartyInfo>): void {
  tx.put(partyInfos, '', { ...tx.get(partyInfos, '')!, ...changes, activeAt: tx.now });
}
