import type { CollectionTable, CollectionTransaction } from './collection-transaction.js';
import type { Collection } from './collection.js';
import { Expiry } from './expiry.js';

/** How long a process has for a visit before another may repeat it. */
const VISIT_MS = 10_000;

/** By key, scored by when to visit it. The value differs for each booking and each visit. */
const visits: CollectionTable<string> = { name: 'visits' };

/** Keys to visit at a time, at least once, on whichever process gets there first. */
export class Schedule {
  private readonly expiry: Expiry;

  /** @param visit - Gives the time of the key's next visit, if it needs one. */
  constructor(
    private readonly collection: Collection,
    private readonly visit: (key: string) => Promise<number | void>,
  ) {
    this.expiry = new Expiry(
      collection,
      visits,
      (tx, key) => this.put(tx, key, tx.now + VISIT_MS),
      (token: string, key) => this.run(key, token),
    );
  }

  /** Makes sure of a visit by a time, or one that comes earlier and books the next. */
  async book(key: string, at: number): Promise<void> {
    await this.collection.run((tx) => this.bookIn(tx, key, at));
    this.expiry.expect(at);
  }

  /** Runs `erase`, and then drops the key's visit unless it has been booked again meanwhile. */
  async cancelAfter(key: string, erase: () => Promise<unknown>): Promise<void> {
    const token = await this.collection.get(visits, key);
    await erase();
    if (token !== undefined) await this.end(key, token);
  }

  close(): Promise<void> {
    return this.expiry.close();
  }

  // A visit that is about to fall due is put off a little. Otherwise it could come before the caller has
  // stored what it booked for, and find nothing.
  private bookIn(tx: CollectionTransaction, key: string, at: number): void {
    const earlier = Math.max(tx.scoreOf(visits, key) ?? Infinity, tx.now + VISIT_MS);
    this.put(tx, key, Math.min(at, earlier));
  }

  private put(tx: CollectionTransaction, key: string, at: number): string {
    const token = this.collection.host.nextCommitId();
    tx.put(visits, key, token, at);
    return token;
  }

  // A visit that fails keeps its place, and is repeated once its time is up.
  private async run(key: string, token: string): Promise<void> {
    try {
      await this.end(key, token, (await this.visit(key)) ?? undefined);
    } catch (cause) {
      this.collection.family.calls.retries.report(cause);
    }
  }

  private end(key: string, token: string, nextAt?: number): Promise<void> {
    return this.collection.run((tx) => {
      if (tx.get(visits, key) !== token)
        return void (nextAt === undefined || this.bookIn(tx, key, nextAt));
      if (nextAt === undefined) tx.delete(visits, key);
      else this.put(tx, key, nextAt);
    });
  }
}
