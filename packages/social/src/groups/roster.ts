import { LobbyError, quote } from '@lobby-sdk/core';
import type { Command, PartitionPool, Table, Transaction } from '@lobby-sdk/core';
import type { Errands } from '../part/errands.js';
import { openPool, type PartSettings } from '../part/options.js';
import { Entrance } from './entrance.js';
import { Invitations } from './invitations.js';
import { claims, invites, members, notices, rosterOf } from './records.js';
import type { Claim, GroupInfo, Member } from './records.js';

/** How parties and clans differ in what they store. */
export interface RosterRules<Info extends GroupInfo> {
  readonly noun: 'party' | 'clan';
  readonly info: Table<Info>;
  readonly tables?: readonly Table<unknown>[];
  readonly errands: Errands;
  readonly inviteTtlMs: number;
  capacity(info: Info): number;
  /** Who leads next, of the remaining members in order of arrival. */
  successor(remaining: readonly Member[]): Member;
  /** Runs in the commit that changes the members. `by` is the player who did it. */
  onChange?(tx: Transaction, by: string | undefined): void;
}

/** The members of every party, or of every clan. A group and a player each have a partition. */
export class Roster<Info extends GroupInfo> {
  readonly groups: PartitionPool;
  readonly players: PartitionPool;
  readonly entrance: Entrance<Info>;
  readonly invitations: Invitations<Info>;

  constructor(
    settings: PartSettings,
    readonly rules: RosterRules<Info>,
  ) {
    const { noun, errands, info, tables = [] } = rules;
    this.entrance = new Entrance(this);
    this.invitations = new Invitations(this);
    this.groups = openPool(settings, noun, {
      format: 1,
      tables: [info, members, invites, this.entrance.entries, ...tables] as Table<unknown>[],
      jobs: errands.jobs,
    });
    this.players = openPool(settings, `${noun}-player`, {
      format: 1,
      tables: [notices] as Table<unknown>[],
    });
  }

  /** An error whose code names the kind of group in place of the `*`. */
  error(code: string, message: string, details?: Record<string, unknown>): LobbyError {
    return new LobbyError(code.replace('*', this.rules.noun.toUpperCase()), message, { details });
  }

  change<Result>(groupId: string, command: Command<Result>): Promise<Result> {
    return this.rules.errands.run(this.groups, groupId, command);
  }

  claimOf(playerId: string): Promise<Claim | undefined> {
    return this.players.run(playerId, (tx) => tx.get(claims, ''));
  }

  /** Runs a command in the group of a player, who must be in one. */
  async act<Result>(
    playerId: string,
    command: (tx: Transaction, info: Info, member: Member) => Result,
  ): Promise<Result> {
    const { noun, info } = this.rules;
    const outside = (): LobbyError =>
      this.error('NOT_IN_*', `${quote(playerId)} is in no ${noun}. Create or join one first.`);
    const claim = await this.claimOf(playerId);
    if (!claim) throw outside();
    return this.change(claim.groupId, (tx) => {
      const member = tx.get(members, playerId);
      if (!member) throw outside();
      return command(tx, tx.get(info, '')!, member);
    });
  }

  /** Removes members with the invites that they sent, and passes the lead on or ends the group. */
  remove(tx: Transaction, playerIds: readonly string[], by: string | undefined): void {
    const { rules } = this;
    for (const playerId of playerIds) {
      const { token } = tx.get(members, playerId)!;
      tx.delete(members, playerId);
      this.entrance.release(tx, token, { playerId, token });
    }
    for (const [to, { from }] of tx.entries(invites)) {
      if (!tx.get(members, from)) this.invitations.withdraw(tx, to);
    }
    rules.onChange?.(tx, by);
    const info = tx.get(rules.info, '')!;
    if (tx.count(members) === 0) tx.delete(rules.info, '');
    else if (!tx.get(members, info.leaderId)) {
      tx.put(rules.info, '', { ...info, leaderId: rules.successor(rosterOf(tx)).player.id });
    }
  }

  disband(tx: Transaction, by: string | undefined): void {
    const everyone = rosterOf(tx).map(({ player }) => player.id);
    this.remove(tx, everyone, by);
  }

  async close(): Promise<void> {
    await this.groups.close();
    await this.players.close();
  }

  /** The refusal for one more member, if there is no space. */
  fullness(tx: Transaction): LobbyError | undefined {
    const { noun, info } = this.rules;
    const capacity = this.rules.capacity(tx.get(info, '')!);
    if (tx.count(members) < capacity) return undefined;
    return this.error(
      '*_FULL',
      `the ${noun} holds ${capacity} at most. Somebody must leave first.`,
    );
  }
}
