import { LobbyError, systemClock, type PartitionPool, type Table } from '@lobby-sdk/core';
import { RETRY_MS } from '../part/durations.js';
import { MuteList } from './mute-list.js';
import type { ChatSettings } from './options.js';
import type { Profiles } from './profiles.js';
import { SharedWatches } from './shared-watches.js';

/** Keeps the partition from being deleted as empty, which its watchers would take for a rewind. */
const anchor: Table<true> = { name: 'anchor' };

/**
 * Keeps the mute lists of this process's listeners current. Mutes change seldom, so all processes share
 * one stream of the ids of players whose mutes changed. Watching each listener's own partition
 * would double the memory of a channel.
 */
export class MuteSync {
  readonly lists: SharedWatches<MuteList>;
  private readonly news: PartitionPool;
  private readonly streams = new SharedWatches(
    () => this.watch(),
    ({ stop }) => stop(),
  );

  constructor(
    private readonly settings: ChatSettings,
    private readonly profiles: Profiles,
  ) {
    this.news = settings.wiring.openPool('chat-mutes', { format: 1 });
    this.lists = new SharedWatches(
      (playerId) => {
        const muteList = new MuteList();
        muteList.unwatch = settings.friends?.watch(playerId, ({ blocked }) =>
          muteList.setBlocked(blocked),
        );
        this.streams.acquire('');
        return muteList;
      },
      (muteList) => {
        muteList.unwatch?.();
        this.streams.release('');
      },
    );
  }

  /** Resolves once the mute list that was acquired for a player is up to date. */
  async ready(playerId: string): Promise<void> {
    const muteList = this.lists.get(playerId)!;
    if (muteList.isLoaded) return;
    // A list is read only once the stream is loaded, so that no change can fall between the two.
    const stream = this.streams.get('')!;
    if (!stream.isLoaded) stream.isLoaded = await this.news.run('', () => true);
    await this.handOverBlocks(playerId);
    const [list] = await Promise.all([this.settings.friends?.list(playerId), this.load(playerId)]);
    if (list && !muteList.knowsBlocked) muteList.setBlocked(list.blocked);
    muteList.isLoaded = true;
  }

  /** Tells every process that a player's mutes have changed. Here they apply once it resolves. */
  async announce(playerId: string): Promise<void> {
    await Promise.all([
      this.load(playerId),
      this.news.run('', (tx) => {
        tx.put(anchor, '', true);
        tx.emit(playerId);
      }),
    ]);
  }

  /** Applies a change to the friend list's blocks here at once, ahead of its watch. */
  async reloadBlocks(playerId: string): Promise<void> {
    const { friends } = this.settings;
    const muteList = this.lists.get(playerId);
    if (friends && muteList) muteList.setBlocked((await friends.list(playerId)).blocked);
  }

  async hiddenFrom(playerId: string): Promise<ReadonlySet<string>> {
    const [own, list] = await Promise.all([
      this.profiles.hiddenFrom(playerId),
      this.settings.friends?.list(playerId),
    ]);
    return new Set([...own, ...(list?.blocked ?? [])]);
  }

  close(): Promise<void> {
    return this.news.close();
  }

  /** Moves blocks that chat stored while it had no friend list onto that list, where they stop more than messages. */
  private async handOverBlocks(playerId: string): Promise<void> {
    const { friends } = this.settings;
    if (!friends?.block) return;
    for (const otherId of (await this.profiles.read(playerId)).blocked) {
      try {
        await friends.block(playerId, otherId);
      } catch (error) {
        // The rest stay with chat, which still obeys them.
        if (error instanceof LobbyError && error.code === 'TOO_MANY_BLOCKED') return;
        throw error;
      }
      await this.profiles.set(playerId, 'blocked', otherId, false);
    }
  }

  private watch(): { isLoaded: boolean; stop: () => void } {
    const stop = this.news.subscribe('', {
      onEvent: (playerId) => this.reload(playerId as string),
      onLoad: (reason) => reason && this.lists.entries().forEach(([id]) => this.reload(id)),
    });
    return { isLoaded: false, stop };
  }

  private async load(playerId: string): Promise<void> {
    const muteList = this.lists.get(playerId);
    muteList?.setOwn(await this.profiles.hiddenFrom(playerId));
  }

  // The pool reports a store that fails, and the retries end when the player stops listening.
  private reload(playerId: string): void {
    const { clock = systemClock } = this.settings;
    this.load(playerId).catch(() => clock.schedule(RETRY_MS, () => this.reload(playerId)));
  }
}
