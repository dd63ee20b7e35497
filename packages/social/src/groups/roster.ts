import { randomUUID } from 'node:crypto';
import {
  LobbyError,
  quote,
  type Command,
  type PartitionPool,
  type Player,
  type Table,
  type Transaction,
} from '@lobby-sdk/core';
import type { Errands, StartErrand } from '../part/errands.js';
import { openPool, type PartSettings } from '../part/options.js';
import {
  claims,
  dropLapsed,
  invites,
  members,
  notices,
  openInvite,
  rosterOf,
  type Claim,
  type Entry,
  type GroupInfo,
  type Member,
  type Notice,
  type StoredInvite,
} from './records.js';

const ENTRY_MS = 30_000;
/** The most open invites that a group may have sent, and that a player's list shows. */
export const MAX_INVITES = 100;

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

/**
 * Keeps each player in at most one group. The group's partition is the truth, and the player's holds
 * a claim. Joining takes three commits: an entry in the group, the claim, then the membership. A
 * claim is replaced only once its group has confirmed that its token is neither an entry nor a
 * member, and tokens never come back, so no crash or race can put a player in two.
 */
export class Roster<Info extends GroupInfo> {
  readonly groups: PartitionPool;
  readonly players: PartitionPool;
  private readonly entries: Table<Entry>;
  private readonly release: StartErrand<{ playerId: string; token: string }>;
  private readonly notify: StartErrand<{ playerId: string; token: string; notice?: Notice }>;

  constructor(
    settings: PartSettings,
    readonly rules: RosterRules<Info>,
  ) {
    const { noun, errands, info, tables = [] } = rules;
    this.entries = {
      name: 'entries',
      deadline: {
        dueAt: ({ until }) => until,
        onDue: (tx, { token }, playerId) => this.dropEntry(tx, playerId, token),
      },
    };
    this.release = errands.define('release', ({ playerId, token }) =>
      this.dropClaim(playerId, token),
    );
    this.notify = errands.define('notify', ({ playerId, token, notice }) =>
      this.players.run(playerId, (tx) => putNotice(tx, token, notice)),
    );
    this.groups = openPool(settings, noun, {
      format: 1,
      tables: [info, invites, this.entries, ...tables] as Table<unknown>[],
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

  /** Puts a player in a group, by invite or as its founder, and reads it in the same commit. */
  async enter<Result>(
    groupId: string,
    arrival: Pick<Entry, 'player' | 'founding'>,
    read: Command<Result>,
  ): Promise<Result> {
    const { id } = arrival.player;
    const { noun } = this.rules;
    const fresh = randomUUID();
    const token = await this.change(groupId, (tx) => {
      const member = tx.get(members, id);
      if (member) return member.token;
      const refusal = this.refusalOf(tx, arrival);
      if (refusal) throw refusal;
      const token = tx.get(this.entries, id)?.token ?? fresh;
      tx.put(this.entries, id, { ...arrival, token, until: tx.now + ENTRY_MS });
      return token;
    });

    const rival = await this.claim(id, { groupId, token });
    const outcome = await this.change(groupId, (tx) => {
      if (rival) this.dropEntry(tx, id, token);
      else this.settle(tx, id, token);
      if (tx.get(members, id)) return { result: read(tx) };
      return { refusal: this.refusalOf(tx, arrival) };
    });
    if ('result' in outcome) return outcome.result as Result;
    if (rival) {
      const message = `${quote(id)} is already in a ${noun}. Leave it first.`;
      throw this.error('ALREADY_IN_*', message, { groupId: rival.groupId });
    }
    await this.dropClaim(id, token);
    const message = `${quote(id)} was stopped on the way into the ${noun}. Try again.`;
    throw outcome.refusal ?? new LobbyError('JOIN_INTERRUPTED', message);
  }

  /** Takes a player out of their group, or off their way into one. */
  async exit(playerId: string): Promise<boolean> {
    const claim = await this.claimOf(playerId);
    if (!claim) return false;
    const wasMember = await this.change(claim.groupId, (tx) => {
      this.dropEntry(tx, playerId, claim.token);
      if (!tx.get(members, playerId)) return false;
      this.remove(tx, [playerId], playerId);
      return true;
    });
    if (!wasMember) await this.dropClaim(playerId, claim.token);
    return wasMember;
  }

  /** Removes members with the invites that they sent, and passes the lead on or ends the group. */
  remove(tx: Transaction, playerIds: readonly string[], by: string | undefined): void {
    const { rules } = this;
    for (const playerId of playerIds) {
      const { token } = tx.get(members, playerId)!;
      tx.delete(members, playerId);
      this.release(tx, token, { playerId, token });
    }
    for (const [to, { from }] of tx.entries(invites)) {
      if (!tx.get(members, from)) this.withdraw(tx, to);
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

  invite(tx: Transaction, from: string, to: string): StoredInvite {
    const { noun, inviteTtlMs } = this.rules;
    const open = openInvite(tx, to);
    if (open) return open;
    if (tx.get(members, to)) {
      throw this.error('ALREADY_IN_*', `${quote(to)} is already in this ${noun}.`);
    }
    const full = this.fullness(tx);
    if (full) throw full;
    dropLapsed(tx, invites);
    if (tx.count(invites) >= MAX_INVITES) {
      const message = `the ${noun} already has ${MAX_INVITES} open invites. Revoke some, or wait until they lapse.`;
      throw new LobbyError('TOO_MANY_INVITES', message);
    }
    const [token, times] = [randomUUID(), { sentAt: tx.now, expiresAt: tx.now + inviteTtlMs }];
    tx.put(invites, to, { from, token, ...times });
    this.notify(tx, token, { playerId: to, token, notice: { groupId: tx.key, ...times } });
    return { from, token, ...times };
  }

  /** @returns Whether the invite was open. */
  withdraw(tx: Transaction, playerId: string): boolean {
    const invite = tx.get(invites, playerId);
    if (!invite) return false;
    tx.delete(invites, playerId);
    this.notify(tx, invite.token, { playerId, token: invite.token });
    return invite.expiresAt > tx.now;
  }

  async close(): Promise<void> {
    await this.groups.close();
    await this.players.close();
  }

  /** @returns The claim of another group that holds the player, if there is one. */
  private async claim(playerId: string, wanted: Claim): Promise<Claim | undefined> {
    for (let dead: string | undefined; ;) {
      const rival = await this.players.run(playerId, (tx) => {
        const held = tx.get(claims, '');
        if (held?.token === wanted.token) return undefined;
        if (held && held.token !== dead) return held;
        return void tx.put(claims, '', wanted);
      });
      if (!rival) return undefined;
      // Finishing the earlier join, rather than waiting for it, works when its process has died.
      const holds = await this.change(rival.groupId, (tx) => {
        this.settle(tx, playerId, rival.token);
        return tx.get(members, playerId)?.token === rival.token;
      });
      if (holds) return rival;
      dead = rival.token;
    }
  }

  private dropClaim(playerId: string, token: string): Promise<void> {
    return this.players.run(playerId, (tx) => {
      if (tx.get(claims, '')?.token === token) tx.delete(claims, '');
    });
  }

  /** Turns an entry whose claim is in place into a member, or drops it. */
  private settle(tx: Transaction, playerId: string, token: string): void {
    const entry = tx.get(this.entries, playerId);
    if (entry?.token !== token) return;
    if (this.refusalOf(tx, entry)) return this.dropEntry(tx, playerId, token);
    tx.delete(this.entries, playerId);
    if (entry.founding) tx.put(this.rules.info, '', entry.founding as Info);
    const order = (rosterOf(tx).at(-1)?.order ?? 0) + 1;
    tx.put(members, playerId, { player: entry.player, token, joinedAt: tx.now, order });
    this.withdraw(tx, playerId);
    this.rules.onChange?.(tx, playerId);
  }

  private dropEntry(tx: Transaction, playerId: string, token: string): void {
    if (tx.get(this.entries, playerId)?.token !== token) return;
    tx.delete(this.entries, playerId);
    this.release(tx, token, { playerId, token });
  }

  private refusalOf(
    tx: Transaction,
    { player, founding }: { player: Player; founding?: GroupInfo },
  ): LobbyError | undefined {
    if (founding) return undefined;
    if (openInvite(tx, player.id)) return this.fullness(tx);
    const message = `${quote(player.id)} has no open invite to this ${this.rules.noun}. It may have lapsed: ask for another.`;
    return new LobbyError('NOT_INVITED', message);
  }

  private fullness(tx: Transaction): LobbyError | undefined {
    const { noun, info } = this.rules;
    const capacity = this.rules.capacity(tx.get(info, '')!);
    if (tx.count(members) < capacity) return undefined;
    return this.error(
      '*_FULL',
      `the ${noun} holds ${capacity} at most. Somebody must leave first.`,
    );
  }
}

function putNotice(tx: Transaction, token: string, notice: Notice | undefined): void {
  if (!notice) return tx.delete(notices, token);
  tx.put(notices, token, notice);
  dropLapsed(tx, notices);
  if (tx.count(notices) <= MAX_INVITES) return;
  const [oldest] = [...tx.entries(notices)].sort(([, a], [, b]) => a.sentAt - b.sentAt);
  tx.delete(notices, oldest![0]);
}
