import type { Commit } from '@lobby-sdk/core';
import { decodeCommit } from './layout/encoding.js';
import type { Connection } from './servers/connection.js';
import type { Primary } from './servers/primary.js';
import type { Router } from './servers/router.js';

const RETRY_MS = 200;
/** Subscriptions sent at once. Their listeners then read, and must not crowd out other calls. */
const BURST = 1000;

type Listener = (commit?: Commit) => void;

interface Watch {
  readonly key: string;
  listeners: readonly Listener[];
  primary: Primary | undefined;
  connection: Connection | undefined;
  isConfirmed: boolean;
}

/** The listeners of all watched partitions, over one subscribed connection to each primary. */
export class Watchers {
  private readonly watches = new Map<string, Watch>();
  private readonly unplaced = new Set<Watch>();
  private isPlacing = false;

  constructor(
    private readonly router: Router,
    private readonly channelSuffix: string,
    private readonly ownOpening: string,
  ) {}

  add(key: string, listener: Listener): () => void {
    const watch = this.watches.get(key) ?? this.start(key);
    // A wrapper of its own, so that one function can be registered twice.
    const own: Listener = (commit) => listener(commit);
    watch.listeners = [...watch.listeners, own];
    return () => {
      watch.listeners = watch.listeners.filter((other) => other !== own);
      if (watch.listeners.length > 0 || this.watches.get(key) !== watch) return;
      this.watches.delete(key);
      this.unplaced.delete(watch);
      this.unsubscribe(watch);
    };
  }

  /** Whether Redis counts this store among the partition's subscribers. */
  isSubscribed(key: string): boolean {
    return this.watches.get(key)?.isConfirmed ?? false;
  }

  tell(key: string, commit?: Commit): void {
    for (const listener of this.watches.get(key)?.listeners ?? []) {
      try {
        listener(commit);
      } catch (error) {
        // It must not pass for a failure of the commit, or break the connection.
        process.emitWarning(error as Error);
      }
    }
  }

  listenOn({ redis }: Connection): void {
    redis.on('moved', () => this.router.remapSoon());
    redis.on('smessageBuffer', (channel: Buffer, message: Buffer) => {
      if (message.toString('utf8', 0, this.ownOpening.length) === this.ownOpening) return;
      this.tell(channel.toString().slice(0, -this.channelSuffix.length), hintOf(message));
    });
  }

  /** Subscribes again wherever a connection has closed or a slot has moved. */
  review(): void {
    for (const watch of this.watches.values()) {
      const { connection, primary, key } = watch;
      if (!connection || (!connection.isClosed && this.router.known(key) === primary)) continue;
      this.unsubscribe(watch);
      this.enlist(watch);
    }
  }

  close(): void {
    this.watches.clear();
    this.unplaced.clear();
  }

  private start(key: string): Watch {
    const watch = {
      key,
      listeners: [],
      primary: undefined,
      connection: undefined,
      isConfirmed: false,
    };
    this.watches.set(key, watch);
    this.enlist(watch);
    return watch;
  }

  private enlist(watch: Watch): void {
    this.unplaced.add(watch);
    if (this.isPlacing) return;
    this.isPlacing = true;
    queueMicrotask(() => void this.placeAll());
  }

  private async placeAll(): Promise<void> {
    while (this.unplaced.size > 0) {
      const burst: Promise<boolean>[] = [];
      for (const watch of this.unplaced) {
        this.unplaced.delete(watch);
        if (burst.push(this.subscribe(watch)) === BURST) break;
      }
      if ((await Promise.all(burst)).includes(true)) continue;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS).unref());
    }
    this.isPlacing = false;
  }

  private async subscribe(watch: Watch): Promise<boolean> {
    const { key } = watch;
    try {
      const primary = await this.router.find(key);
      const connection = await primary.notifications.connect();
      if (this.watches.get(key) !== watch) return true;
      Object.assign(watch, { primary, connection });
      await connection.send('ssubscribe', [key + this.channelSuffix]);
      watch.isConfirmed = watch.connection === connection;
      // Commits made before now were announced to nobody.
      this.tell(key);
      return true;
    } catch {
      watch.connection = undefined;
      if (this.watches.get(key) === watch) this.unplaced.add(watch);
      this.router.remapSoon();
      return false;
    }
  }

  private unsubscribe(watch: Watch): void {
    watch.connection?.send('sunsubscribe', [watch.key + this.channelSuffix]).catch(() => {});
    watch.connection = undefined;
    watch.isConfirmed = false;
  }
}

/** A message that is no commit, such as the empty one for a large commit, still says "look". */
function hintOf(message: Buffer): Commit | undefined {
  try {
    return decodeCommit(message.toString());
  } catch {
    return undefined;
  }
}
