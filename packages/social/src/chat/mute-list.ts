import { ReadLoop } from '@lobby-sdk/core/internal';
import type { Profiles } from './profiles.js';

/** Whom a listening player does not hear: chat's own mutes and blocks, and the friend list's blocks. */
export class MuteList extends ReadLoop {
  /** Absent for most players, which spares each delivery a lookup. */
  hidden: ReadonlySet<string> | undefined;
  isLoaded = false;
  private readonly unwatchFriends: (() => void) | undefined;

  constructor(
    private readonly profiles: Profiles,
    private readonly playerId: string,
  ) {
    const { wiring, friends } = profiles.settings;
    super(wiring.watches);
    profiles.news.add(playerId, this);
    this.unwatchFriends = friends?.watch(playerId, ({ blocked }) => {
      if (blocked.length > 0 || this.hidden || this.isReading) this.wake();
    });
  }

  override stop(): void {
    super.stop();
    this.profiles.news.unwatch(this.playerId, this);
    this.unwatchFriends?.();
  }

  protected async read(): Promise<void> {
    const { profiles, playerId } = this;
    await profiles.news.ready;
    if (!this.isLoaded) await profiles.handOverBlocks(playerId);
    const hidden = await profiles.hiddenFrom(playerId);
    this.hidden = hidden.size > 0 ? hidden : undefined;
    this.isLoaded = true;
  }
}
