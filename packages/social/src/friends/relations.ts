import {
  LobbyError,
  quote,
  type PartitionPool,
  type Table,
  type Transaction,
} from '@lobby-sdk/core';
import { Errands, type StartErrand } from '../part/errands.js';
import { openPool, type PartSettings } from '../part/options.js';
import {
  blocks,
  holds,
  IN_TRANSIT_MS,
  links,
  liveLink,
  oldestFirst,
  requireSpace,
  slotOf,
  type Link,
  type LinkLimits,
  type Slot,
} from './links.js';

type Change = Omit<Link, 'at'>;
/** What a link should become, or `undefined` to leave it. */
type Rule = (link: Link | undefined) => Change | undefined;

const ENDED: Change = { state: 'ended' };
const FRIENDS: Change = { state: 'friends' };

/**
 * Friendships and blocks. Of two players, the profile with the lower id decides on their link in one
 * commit, and an errand copies the result to the other. So two changes can never half-win each.
 */
export class Relations {
  readonly profiles: PartitionPool;
  private readonly errands = new Errands();
  private readonly copy: StartErrand<{ otherId: string; link: Link }>;
  private readonly sever: StartErrand<{ otherId: string }>;

  constructor(private readonly settings: PartSettings & LinkLimits) {
    this.copy = this.errands.define('copy', ({ otherId, link }, deciderId) =>
      this.deliver(deciderId, otherId, link),
    );
    this.sever = this.errands.define('sever', async ({ otherId }, blockerId) => {
      if (await this.hasBlocked(blockerId, otherId)) await this.remove(blockerId, otherId);
    });
    this.profiles = openPool(settings, 'friends', {
      format: 1,
      tables: [links as Table<unknown>],
      jobs: this.errands.jobs,
    });
  }

  async request(playerId: string, otherId: string): Promise<'requested' | 'friends'> {
    const rule: Rule = (link) =>
      !link ? { state: 'requested', by: playerId } : link.by === otherId ? FRIENDS : undefined;
    const slot = playerId > otherId ? 'friends' : 'incoming';
    const { link } = await this.change(playerId, otherId, rule, slot);
    return link!.state as 'requested' | 'friends';
  }

  async accept(playerId: string, otherId: string): Promise<void> {
    const rule: Rule = (link) => (link?.by === otherId ? FRIENDS : undefined);
    const slot = playerId > otherId ? 'friends' : undefined;
    const { link } = await this.change(playerId, otherId, rule, slot);
    if (link?.state === 'friends') return;
    const message = `${quote(otherId)} has not asked ${quote(playerId)} to be friends. Send a request instead.`;
    throw new LobbyError('NO_REQUEST', message);
  }

  async decline(playerId: string, otherId: string): Promise<boolean> {
    const rule: Rule = (link) => (link?.by === otherId ? ENDED : undefined);
    return (await this.change(playerId, otherId, rule)).changed;
  }

  async remove(playerId: string, otherId: string): Promise<boolean> {
    return (await this.change(playerId, otherId, (link) => link && ENDED)).changed;
  }

  block(playerId: string, otherId: string): Promise<void> {
    const { maxBlocked } = this.settings;
    return this.errands.run(this.profiles, playerId, (tx) => {
      if (tx.get(blocks, otherId) !== undefined) return;
      if (tx.count(blocks) >= maxBlocked) {
        const message = `${quote(playerId)} has already blocked ${maxBlocked} players. Unblock one first.`;
        throw new LobbyError('TOO_MANY_BLOCKED', message);
      }
      tx.put(blocks, otherId, tx.now);
      if (liveLink(tx, otherId)) this.sever(tx, otherId, { otherId });
    });
  }

  async unblock(playerId: string, otherId: string): Promise<boolean> {
    if (!(await this.hasBlocked(playerId, otherId))) return false;
    // After a crash, the block may not have ended the friendship yet.
    await this.remove(playerId, otherId);
    await this.profiles.run(playerId, (tx) => tx.delete(blocks, otherId));
    return true;
  }

  areFriends(playerId: string, otherId: string): Promise<boolean> {
    const [deciderId, followerId] = [playerId, otherId].sort() as [string, string];
    return this.profiles.run(
      deciderId,
      (tx) =>
        tx.get(links, followerId)?.state === 'friends' && tx.get(blocks, followerId) === undefined,
    );
  }

  hasBlocked(blockerId: string, otherId: string): Promise<boolean> {
    return this.profiles.run(blockerId, (tx) => tx.get(blocks, otherId) !== undefined);
  }

  hasBlockedAny(blockerId: string, otherIds: readonly string[]): Promise<boolean> {
    return this.profiles.run(blockerId, (tx) =>
      otherIds.some((id) => tx.get(blocks, id) !== undefined),
    );
  }

  /** Whom a player has blocked, newest first. */
  blockedBy(playerId: string): Promise<string[]> {
    return this.profiles.run(playerId, (tx) =>
      oldestFirst(tx.entries(blocks), (at) => at)
        .map(([id]) => id)
        .reverse(),
    );
  }

  async erase(playerId: string): Promise<void> {
    const others = await this.profiles.run(playerId, (tx) =>
      [...tx.entries(links), ...tx.entries(holds)].map(([id]) => id),
    );
    await Promise.all(others.map((otherId) => this.remove(playerId, otherId)));
    await this.profiles.run(playerId, (tx) => {
      for (const [id] of tx.entries(blocks)) tx.delete(blocks, id);
      for (const [id] of tx.entries(holds)) tx.delete(holds, id);
    });
  }

  /** @param slot - What the change may take up in the profile that does not decide. */
  private async change(
    playerId: string,
    otherId: string,
    rule: Rule,
    slot?: Slot,
  ): Promise<{ link: Change | undefined; changed: boolean }> {
    const [deciderId, followerId] = [playerId, otherId].sort() as [string, string];
    const dropHold = (): Promise<void> =>
      this.profiles.run(followerId, (tx) => tx.delete(holds, deciderId)).catch(() => {});
    if (slot) await this.profiles.run(followerId, (tx) => this.hold(tx, deciderId, slot));
    try {
      const outcome = await this.errands.run(this.profiles, deciderId, (tx) => {
        const before = liveLink(tx, followerId);
        const change = rule(before);
        if (change) this.decide(tx, followerId, change);
        return { link: change ?? before, changed: change !== undefined };
      });
      if (slot && !outcome.changed) await dropHold();
      return outcome;
    } catch (error) {
      if (slot && (error as LobbyError).code !== 'OUTCOME_UNKNOWN') await dropHold();
      throw error;
    }
  }

  private hold(tx: Transaction, otherId: string, slot: Slot): void {
    for (const [id, { until }] of tx.entries(holds)) if (until <= tx.now) tx.delete(holds, id);
    requireSpace(tx, otherId, slot, this.settings);
    tx.put(holds, otherId, { slot, until: tx.now + IN_TRANSIT_MS });
  }

  private decide(tx: Transaction, otherId: string, change: Change): void {
    const link = { ...change, at: Math.max(tx.now, (tx.get(links, otherId)?.at ?? 0) + 1) };
    const slot = slotOf(link, tx.key);
    if (slot) requireSpace(tx, otherId, slot, this.settings);
    tx.put(links, otherId, link);
    this.copy(tx, otherId, { otherId, link });
  }

  private async deliver(deciderId: string, followerId: string, sent: Link): Promise<void> {
    for (let [link, readAt] = [sent, sent.at]; ;) {
      const arrived = await this.errands.run(this.profiles, followerId, (tx) => {
        if (tx.now - readAt > IN_TRANSIT_MS) return false;
        if (link.at <= (tx.get(links, deciderId)?.at ?? -Infinity)) return true;
        tx.put(links, deciderId, link);
        if (link.state === 'ended') return true;
        tx.delete(holds, deciderId);
        // The block came while the other profile was deciding.
        if (tx.get(blocks, deciderId) !== undefined) {
          this.sever(tx, deciderId, { otherId: deciderId });
        }
        return true;
      });
      if (arrived) return;
      [link, readAt] = await this.profiles.run(deciderId, (tx) => [
        tx.get(links, followerId) ?? { ...ENDED, at: tx.now - IN_TRANSIT_MS },
        tx.now,
      ]);
    }
  }
}
