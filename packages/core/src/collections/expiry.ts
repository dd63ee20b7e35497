import type { Change } from '../contracts/collection.js';
import { Poller } from '../watch/poller.js';
import { ReadLoop } from '../watch/read-loop.js';
import type { CollectionTable, CollectionTransaction } from './collection-transaction.js';
import type { Collection } from './collection.js';

const BATCH_ITEMS = 100;
/** How often the table is read for records that other processes stored. */
const POLL_MS = 5000;

/**
 * Acts on the records of a table whose scores are times, once those have come. Every background process
 * keeps one timer for the earliest, and holds none of the records.
 */
export class Expiry extends ReadLoop {
  private at = Infinity;
  private isActing = false;
  private stopTimer: (() => void) | undefined;
  private readonly poller: Poller;
  private readonly unwatch: (() => void) | undefined;

  /**
   * @param onDue - Must delete the record or raise its score. It runs as a command.
   * @param afterwards - Gets what `onDue` returned, once that is stored.
   */
  constructor(
    private readonly collection: Collection,
    private readonly table: CollectionTable<unknown>,
    private readonly onDue: (tx: CollectionTransaction, key: string) => unknown = (tx, key) =>
      tx.delete(table, key),
    private readonly afterwards?: (result: never, key: string) => Promise<unknown> | void,
  ) {
    super(collection.family.calls.retries);
    const { background, followsStoreTime, store, ioClock } = collection.host;
    this.poller = new Poller(ioClock, POLL_MS);
    if (!background) return;
    this.poller.add(this);
    // An injected clock can jump ahead between two polls, so the process must hear of each new time.
    if (!followsStoreTime)
      this.unwatch = store.watch(collection.name, (_commit, changes) => this.hear(changes));
    this.wake();
  }

  /** Call it after storing a record that may fall due before the next poll. */
  expect(at: number): void {
    const { host } = this.collection;
    if (at >= this.at || this.isStopped || !host.background) return;
    this.stopTimer?.();
    this.at = at;
    this.stopTimer = host.clock.schedule(at - host.client.now(), () => {
      this.at = Infinity;
      this.wake();
    });
  }

  /** Stops, and resolves once the work under way is over or the store is seen to be failing. */
  async close(): Promise<void> {
    this.stop();
    this.stopTimer?.();
    this.unwatch?.();
    this.poller.delete(this);
    if (this.isActing && !this.collection.family.calls.isFailing) await this.settled();
  }

  protected async read(): Promise<void> {
    const { collection, table } = this;
    const [due, first] = await collection.select(
      [
        { kind: 'range', table: table.name, max: collection.family.now(), limit: BATCH_ITEMS },
        { kind: 'range', table: table.name, limit: 1 },
      ],
      false,
    );
    if (this.isStopped) return;
    if (!due!.items?.length) return this.expect(first!.items?.[0]?.score ?? Infinity);
    this.isActing = true;
    await Promise.all(due!.items.map(({ key }) => this.act(key))).finally(
      () => (this.isActing = false),
    );
    this.wake();
  }

  private async act(key: string): Promise<void> {
    const outcome = await this.collection.run((tx) =>
      (tx.scoreOf(this.table, key) ?? Infinity) <= tx.now
        ? { result: this.onDue(tx, key) }
        : undefined,
    );
    if (outcome) await this.afterwards?.(outcome.result as never, key);
  }

  private hear(changes: readonly Change[] | undefined): void {
    if (!changes) return this.wake();
    for (const { table, score } of changes)
      if (table === this.table.name && score !== undefined) this.expect(score);
  }
}
