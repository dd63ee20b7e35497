import type { Clock } from '../contracts/clock.js';
import { debtAt, waitForToken, type Rate } from './debt.js';

/** The part of a burst that is paid to the store at a time. */
const INSTALMENT = 1 / 4;
/** A shorter debt runs out before its player could reach another process, so it is never stored. */
const LEAST_STORED_MS = 100;
const LEAST_SWEEP_MS = 1000;

/** Adds to the debt that all processes share, and resolves with the total. */
export type DebtLedger = (ms: number) => Promise<number>;

interface Bucket {
  at: number;
  debtMs: number;
  /** Uses that the ledger has not been told of. It is negative while some are paid in advance. */
  unsavedMs: number;
  isSaving: boolean;
}

/**
 * A token bucket for each key, which holds nothing for a key whose bucket is full.
 *
 * Given a ledger, processes share a bucket without a write for each use. Light use is counted only
 * here. Once a quarter of the burst is gone, uses are paid for a quarter ahead, so a process that
 * takes the key over never starts with more than this one had left.
 */
export class RateLimit {
  private readonly buckets = new Map<string, Bucket>();
  private readonly tokenMs: number;
  private readonly instalmentMs: number;
  private stopSweep: (() => void) | undefined;

  constructor(
    private readonly rate: Rate,
    private readonly clock: Clock,
  ) {
    this.tokenMs = 1000 / rate.perSecond;
    this.instalmentMs = Math.max(1, rate.burst * INSTALMENT) * this.tokenMs;
  }

  /** Takes a token and returns 0, or takes none and returns how many milliseconds to wait. */
  take(key: string, ledger?: DebtLedger): number {
    const bucket = this.bucketOf(key);
    const waitMs = waitForToken(this.rate, bucket.debtMs);
    if (waitMs > 0) return waitMs;
    bucket.debtMs += this.tokenMs;
    bucket.unsavedMs += this.tokenMs;
    if (ledger) this.payAhead(key, bucket, ledger);
    return 0;
  }

  /** Takes on the debt that the ledger holds, when a key comes to this process. */
  load(key: string, storedMs: number, readAt = this.clock.now()): void {
    if (storedMs === 0) return;
    const bucket = this.bucketOf(key);
    const shared = { at: readAt, debtMs: storedMs + bucket.unsavedMs };
    bucket.debtMs = Math.max(bucket.debtMs, debtAt(shared, bucket.at));
  }

  /** Tells the ledger of the remaining uses, when a key leaves this process. It never rejects. */
  async save(key: string, ledger: DebtLedger): Promise<void> {
    const bucket = this.buckets.has(key) && this.bucketOf(key);
    if (bucket && isWorthSaving(bucket)) await this.pay(key, bucket, ledger, 0);
  }

  /** Drops what this process knows of a key. */
  forget(key: string): void {
    this.buckets.delete(key);
  }

  /** Stops its timer. */
  close(): void {
    this.stopSweep?.();
  }

  private payAhead(key: string, bucket: Bucket, ledger: DebtLedger): void {
    if (bucket.debtMs <= this.instalmentMs || bucket.isSaving || !isWorthSaving(bucket)) return;
    bucket.isSaving = true;
    void this.pay(key, bucket, ledger, this.instalmentMs).then(() => {
      bucket.isSaving = false;
      if (this.buckets.get(key) === bucket) this.payAhead(key, this.bucketOf(key), ledger);
    });
  }

  private async pay(key: string, bucket: Bucket, ledger: DebtLedger, aheadMs: number) {
    const { at, unsavedMs } = bucket;
    bucket.unsavedMs = -aheadMs;
    try {
      const storedMs = await ledger(unsavedMs + aheadMs);
      if (this.buckets.get(key) === bucket) this.load(key, storedMs, at);
    } catch {
      // A failing store is reported by its partition, and the limit still holds on this process.
    }
  }

  /** The key's bucket, counted up to now. */
  private bucketOf(key: string): Bucket {
    const now = this.clock.now();
    let bucket = this.buckets.get(key);
    if (!bucket) {
      this.buckets.set(key, (bucket = { at: now, debtMs: 0, unsavedMs: 0, isSaving: false }));
      this.sweepLater();
    }
    bucket.debtMs = debtAt(bucket, now);
    bucket.at = now;
    // Uses that have been earned back are no longer owed to the ledger either.
    bucket.unsavedMs = Math.min(bucket.unsavedMs, bucket.debtMs);
    return bucket;
  }

  private sweepLater(): void {
    const everyMs = Math.max(LEAST_SWEEP_MS, this.rate.burst * this.tokenMs);
    this.stopSweep ??= this.clock.schedule(everyMs, () => {
      this.stopSweep = undefined;
      // A full bucket is kept until the uses that it paid ahead have been earned back too. If it
      // were dropped sooner, it would load them from the ledger as debt.
      const before = this.clock.now() - this.instalmentMs;
      for (const [key, { at, debtMs }] of this.buckets)
        if (at + debtMs <= before) this.buckets.delete(key);
      if (this.buckets.size > 0) this.sweepLater();
    });
  }
}

function isWorthSaving({ debtMs, unsavedMs }: Bucket): boolean {
  return unsavedMs > 0 && debtMs >= LEAST_STORED_MS;
}
