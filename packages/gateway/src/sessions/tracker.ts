import { systemClock } from '@lobby-sdk/core';
import { publicView, type PublicLocation } from 'lobby-sdk';
import type { LocationFeed } from './location-feed.js';

const RETRY_MS = 500;

/** Reads one player's location, one read at a time, and pushes it when it differs. */
export class Tracker {
  /** Whether their room has changed since the last read began. */
  isStale = false;
  private roomId: string | undefined;
  /** The last location read, as JSON. */
  private text = 'null';
  private send: ((text: string) => void) | undefined;
  private reading: Promise<void> | undefined;
  private next: Promise<void> | undefined;
  private isStopped = false;

  constructor(
    private readonly feed: LocationFeed,
    private readonly playerId: string,
  ) {}

  start(): void {
    this.reading = this.read().catch(this.feed.report);
  }

  refresh(): void {
    this.next ??= this.reading!.then(this.feed.endOfTurn).then(() => {
      this.next = undefined;
      return (this.reading = this.read().catch(this.feed.report));
    });
  }

  /** Resolves once every change to the player that was heard so far has been pushed. */
  caughtUp(): Promise<void> {
    return this.next ?? this.reading!;
  }

  /** Starts to push, and gives the location that the pushes follow on from. */
  pushTo(send: (text: string) => void): PublicLocation | null {
    this.send = send;
    return JSON.parse(this.text) as PublicLocation | null;
  }

  enter(roomId: string | undefined): void {
    if (roomId === this.roomId) return;
    this.feed.move(this, this.roomId, roomId);
    this.roomId = roomId;
  }

  stop(): void {
    this.isStopped = true;
    this.enter(undefined);
    if (this.feed.trackers.get(this.playerId) === this) this.feed.trackers.delete(this.playerId);
  }

  private async read(): Promise<void> {
    const { feed, playerId } = this;
    while (!this.isStopped) {
      this.isStale = false;
      // The lobby reports a failing store by itself.
      const location = await feed.lobby.locate(playerId).catch(() => 'failed' as const);
      if (this.isStopped) return;
      if (location === 'failed') {
        await new Promise<void>((resolve) => systemClock.schedule(RETRY_MS, resolve));
        continue;
      }
      const roomId = location?.room?.id;
      // A change to a room that was not watched yet may have come with this very read.
      if (roomId !== undefined && roomId !== this.roomId) this.refresh();
      this.enter(roomId);

      const text = location ? JSON.stringify(publicView(location, playerId)) : 'null';
      if (text !== this.text) this.send?.(`{"event":"location","data":${text}}`);
      this.text = text;
      return;
    }
  }
}
