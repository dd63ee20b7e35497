import type { Player, RecordReader, Table, Transaction } from '@lobby-sdk/core';
import { HOUR_MS } from '../part/durations.js';
import { Memo } from '../part/memo.js';

/** Each deadline costs every process memory, so longer invites have none and lapse when read. */
const LONGEST_TIMED_INVITE_MS = HOUR_MS;

/** What every group stores about itself. */
export interface GroupInfo {
  readonly leaderId: string;
  readonly name?: string;
}

export interface Member {
  readonly player: Player;
  /** Identifies this membership, and is new each time they join. Their claim holds it too. */
  readonly token: string;
  readonly joinedAt: number;
  /** Rises with each arrival. */
  readonly order: number;
  readonly ready?: boolean;
  /** They got ready while the lobby had their connection, so that counts only while it has one. */
  readonly needsConnection?: boolean;
  /** The token of the party's last ticket when they got ready. */
  readonly readySince?: string;
  readonly role?: string;
}

/** A player on their way in. */
export interface Entry {
  readonly player: Player;
  readonly token: string;
  readonly until: number;
  /** The group to make, if they are its founder. */
  readonly founding?: GroupInfo;
}

/** In a player's partition: the only group that may hold them. */
export interface Claim {
  readonly groupId: string;
  readonly token: string;
}

export interface Lapsing {
  readonly sentAt: number;
  readonly expiresAt: number;
}

/** In a group's partition, by invitee. */
export interface StoredInvite extends Lapsing {
  readonly from: string;
  readonly token: string;
}

/** In a player's partition, by the invite's token: where to look for an invite. */
export interface Notice extends Lapsing {
  readonly groupId: string;
  readonly from: string;
}

function lapsingTable<T extends Lapsing>(name: string): Table<T> {
  const table: Table<T> = {
    name,
    deadline: {
      dueAt: ({ sentAt, expiresAt }) =>
        expiresAt - sentAt <= LONGEST_TIMED_INVITE_MS ? expiresAt : undefined,
      onDue: (tx, _record, key) => tx.delete(table, key),
    },
  };
  return table;
}

export const members: Table<Member, Memo<Member, readonly Member[]>> = {
  name: 'members',
  index: () => new Memo(),
};
export const invites = lapsingTable<StoredInvite>('invites');
export const claims: Table<Claim> = { name: 'claim' };
export const notices = lapsingTable<Notice>('notices');

export function dropLapsed<T extends Lapsing>(tx: Transaction, table: Table<T>): void {
  for (const [key, { expiresAt }] of tx.entries(table)) {
    if (expiresAt <= tx.now) tx.delete(table, key);
  }
}

export function openInvite(tx: Transaction, playerId: string): StoredInvite | undefined {
  const invite = tx.get(invites, playerId);
  return invite && invite.expiresAt > tx.now ? invite : undefined;
}

/** The members, longest-serving first. */
export function membersInOrder(records: RecordReader): readonly Member[] {
  return records
    .index(members)
    .get(() =>
      Array.from(records.entries(members), ([, member]) => member).sort(
        (a, b) => a.order - b.order,
      ),
    );
}
