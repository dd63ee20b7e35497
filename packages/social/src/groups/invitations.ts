import { randomUUID } from 'node:crypto';
import { LobbyError, type Transaction } from '@lobby-sdk/core';
import { quote, type StartJob } from '@lobby-sdk/core/internal';
import type { GroupAccess } from './group-access.js';
import type { Invite } from './group.js';
import {
  invites,
  members,
  notices,
  openInvite,
  type GroupInfo,
  type Notice,
  type StoredInvite,
} from './records.js';

/** The most open invites that a group may have sent, and that a player may hold. */
const MAX_INVITES = 100;

/** An invite is kept by its group, and a notice in the invitee's partition says where to look. */
export class Invitations<Info extends GroupInfo> {
  private readonly notify: StartJob<{ playerId: string; token: string; notice?: Notice }>;

  constructor(private readonly registry: GroupAccess<Info>) {
    this.notify = registry.rules.awaitedJobs.define(
      'notify',
      async ({ playerId, token, notice }) => {
        const excess = await registry.players.run(playerId, (tx) => putNotice(tx, token, notice));
        await Promise.all(
          excess.map(([token, { groupId }]) => this.evict(playerId, groupId, token)),
        );
      },
    );
  }

  send(tx: Transaction, from: string, to: string): Invite {
    const { noun, inviteTtlMs } = this.registry.rules;
    const open = openInvite(tx, to);
    if (open?.from === from) return this.show(tx, to, open);
    // Another member's invite may be void, after a block or their ban, so this one replaces it.
    this.withdraw(tx, to);
    if (tx.get(members, to)) {
      throw this.registry.error('ALREADY_IN_*', `${quote(to)} is already in this ${noun}.`);
    }
    const full = this.registry.refusalIfFull(tx);
    if (full) throw full;
    if (tx.count(invites) >= MAX_INVITES) {
      const message = `the ${noun} already has ${MAX_INVITES} open invites. Revoke some, or wait until they lapse.`;
      throw new LobbyError('TOO_MANY_INVITES', message);
    }
    const [token, times] = [randomUUID(), { sentAt: tx.now, expiresAt: tx.now + inviteTtlMs }];
    const invite = { from, token, ...times };
    tx.put(invites, to, invite);
    this.notify(tx, token, { playerId: to, token, notice: { groupId: tx.key, from, ...times } });
    return this.show(tx, to, invite);
  }

  /** @returns Whether the invite was open. */
  withdraw(tx: Transaction, playerId: string): boolean {
    const invite = tx.get(invites, playerId);
    if (!invite) return false;
    tx.delete(invites, playerId);
    this.notify(tx, invite.token, { playerId, token: invite.token });
    return invite.expiresAt > tx.now;
  }

  // A notice may be late or stale, so the group has the last word.
  async of(playerId: string): Promise<Invite[]> {
    const asked = (await this.invitersOf(playerId)).map((groupId) =>
      this.registry.groups.run(groupId, (tx) => {
        const invite = openInvite(tx, playerId);
        return invite ? [this.show(tx, playerId, invite)] : [];
      }),
    );
    return (await Promise.all(asked)).flat().sort((a, b) => a.expiresAt - b.expiresAt);
  }

  async erase(playerId: string): Promise<void> {
    const declined = (await this.invitersOf(playerId)).map((groupId) =>
      this.registry.change(groupId, (tx) => this.withdraw(tx, playerId)),
    );
    await Promise.all(declined);
  }

  /** The invite goes before its notice, because erasure cannot find an invite that has none. */
  private async evict(playerId: string, groupId: string, token: string): Promise<void> {
    await this.registry.change(groupId, (tx) => {
      if (tx.get(invites, playerId)?.token === token) this.withdraw(tx, playerId);
    });
    await this.registry.players.run(playerId, (tx) => tx.delete(notices, token));
  }

  private invitersOf(playerId: string): Promise<string[]> {
    return this.registry.players.run(playerId, (tx) => [
      ...new Set(Array.from(tx.entries(notices), ([, { groupId }]) => groupId)),
    ]);
  }

  private show(tx: Transaction, to: string, { from, expiresAt }: StoredInvite): Invite {
    const { name } = tx.get(this.registry.rules.info, '')!;
    return { groupId: tx.key, ...(name !== undefined && { name }), from, to, expiresAt };
  }
}

/** @returns The notices that the player now has too many, by token. */
function putNotice(tx: Transaction, token: string, notice: Notice | undefined): [string, Notice][] {
  if (notice) tx.put(notices, token, notice);
  else tx.delete(notices, token);
  const excess = tx.count(notices) - MAX_INVITES;
  if (!notice || excess <= 0) return [];
  // A sender has one open invite at most, so their earlier notices arrived after being withdrawn.
  const byAge = [...tx.entries(notices)].sort(([, a], [, b]) => a.sentAt - b.sentAt);
  const latest = new Map(byAge.map(([token, { from }]) => [from, token]));
  const isLatest = ([token, { from }]: [string, Notice]): boolean => latest.get(from) === token;
  return [...byAge.filter((entry) => !isLatest(entry)), ...byAge.filter(isLatest)].slice(0, excess);
}
