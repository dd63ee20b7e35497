import { z } from 'zod';
import { parseOptions } from '../input/parse.js';
import type { Batch } from '../partition/batch.js';
import { createHost, hostOptionsSchema, type Host, type HostOptions } from '../partition/host.js';
import { closedError, OpenPartition } from '../partition/open-partition.js';
import type { Subscriber } from '../partition/subscribers.js';
import type { Command } from '../records/transaction.js';
import { isEmpty, Sweeper, SWEEP_DELAY_MS } from './sweeper.js';

const IDLE_MS = 10_000;

/** Describes a family of small partitions, such as one for each player or party. */
export interface PoolOptions extends HostOptions {
  /** Names the family. The same kind on the same store is the same data. */
  kind: string;
  /**
   * Roughly how many idle partitions stay loaded.
   * @defaultValue 10000
   */
  maxIdle?: number;
}

/**
 * Partitions that are loaded when used and dropped when idle. Their deadlines and jobs still run
 * when nobody has them loaded, and one that is left empty is deleted.
 *
 * Every process holds a small record for each partition that has a deadline. So for a time that is
 * far off, store the time and check it on reading, instead of setting a deadline.
 */
export interface PartitionPool {
  /** How many partitions this process has loaded. */
  readonly loaded: number;
  /** Like {@link Partition.run}. Reading a partition that is not loaded takes one round trip. */
  run<Result, Mapped = Result>(
    key: string,
    command: Command<Result>,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped>;
  /** Keeps a partition loaded and watched, until the returned function is called. */
  subscribe(key: string, subscriber: Subscriber): () => void;
  /** Closes every partition. The store stays open. */
  close(): Promise<void>;
}

const optionsSchema = hostOptionsSchema.extend({
  kind: z.string(),
  maxIdle: z.int().positive().optional(),
});

/** Opens a pool. Nothing is read until a partition is used, except the sweeper's list of work. */
export function openPartitions(options: PoolOptions): PartitionPool {
  parseOptions(optionsSchema, options, 'options');
  return new Pool(options);
}

class Pool implements PartitionPool {
  private readonly host: Host;
  private readonly prefix: string;
  private readonly sweeper: Sweeper;
  private readonly maxIdle: number;
  // Two generations. A partition that is still in `old` at a rotation has not been used since the
  // previous one, and is unloaded if it is idle.
  private recent = new Map<string, OpenPartition>();
  private old = new Map<string, OpenPartition>();
  private rotateAtSize: number;
  private readonly retiring = new Set<Promise<void>>();
  private stopTimer: (() => void) | undefined;
  private closing: Promise<void> | undefined;
  private closed = false;

  constructor(options: PoolOptions) {
    this.host = createHost(options, 15_000);
    this.prefix = options.kind.replaceAll('%', '%25').replaceAll('/', '%2F');
    this.rotateAtSize = this.maxIdle = (options.maxIdle ?? 10_000) / 2;
    this.sweeper = new Sweeper(`${this.prefix} sweeper`, options, (key, visit) =>
      this.run(key, visit),
    );
  }

  get loaded(): number {
    return this.recent.size + this.old.size;
  }

  run<Result, Mapped = Result>(
    key: string,
    command: (tx: Batch) => Result,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped> {
    if (this.closed) return Promise.reject(closedError(this.prefix));
    return this.open(key).run(command, then);
  }

  subscribe(key: string, subscriber: Subscriber): () => void {
    if (this.closed) throw closedError(this.prefix);
    const partition = this.open(key);
    const unsubscribe = partition.subscribe(subscriber);
    partition.watch();
    return () => {
      unsubscribe();
      if (partition.subscribers.count === 0) partition.follower.unwatch();
    };
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private open(key: string): OpenPartition {
    let partition = this.recent.get(key);
    if (partition) return partition;
    partition = this.old.get(key);
    this.old.delete(key);
    if (this.recent.size >= this.rotateAtSize) this.rotate();
    partition ??= new OpenPartition(
      this.host,
      `${this.prefix}/${key}`,
      key,
      this.sweeper.beforeCommit,
    );
    this.recent.set(key, partition);
    this.scheduleRotation();
    return partition;
  }

  private scheduleRotation(): void {
    this.stopTimer ??= this.host.clock.schedule(IDLE_MS, () => {
      this.stopTimer = undefined;
      this.rotate();
      if (this.loaded > 0) this.scheduleRotation();
    });
  }

  private rotate(): void {
    const kept = this.recent;
    for (const [key, partition] of this.old) {
      const isDueSoon = partition.records.nextDueAt < partition.now() + SWEEP_DELAY_MS;
      if (partition.isIdle && !(isDueSoon && this.host.background)) this.retire(partition);
      else kept.set(key, partition);
    }
    this.old = kept;
    this.recent = new Map();
    // Each rotation looks at every partition that is kept, so the more there are, the less often it
    // may happen.
    this.rotateAtSize = Math.max(this.maxIdle, kept.size / 4);
  }

  private retire(partition: OpenPartition): void {
    const retired = partition.close().then(() => void this.retiring.delete(retired));
    this.retiring.add(retired);
  }

  private async shutDown(): Promise<void> {
    const all = (): OpenPartition[] => [...this.recent.values(), ...this.old.values()];
    await this.sweeper.finishVisits();
    // Jobs write to other partitions of the pool, so all must stay open while any job drains.
    await Promise.all(all().map((partition) => partition.finishJobs()));
    this.closed = true;
    this.stopTimer?.();
    for (const partition of all()) {
      if (partition.follower.head && isEmpty(partition.records)) {
        partition.runInBackground((tx) => void (isEmpty(tx) && tx.erase())).catch(() => {});
      }
      this.retire(partition);
    }
    await Promise.all(this.retiring);
    await this.sweeper.close();
    this.recent.clear();
    this.old.clear();
  }
}
