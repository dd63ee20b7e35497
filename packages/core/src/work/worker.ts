import { LobbyError, messageOf, quote } from '../contracts/error.js';
import { isThenable } from '../input/thenable.js';
import type { Batch } from '../partition/batch.js';
import type { Host } from '../partition/host.js';
import type { PendingJob } from '../partition/partition.js';
import type { Delivery, JobRecord, Stamp } from '../records/job-record.js';
import type { Job } from '../records/transaction.js';
import { RETRY_MS } from '../watch/retries.js';
import { Attempt, AttemptContext } from './attempt.js';
import type { BackgroundCommands } from './deadline-timer.js';
import type { JobIndex } from './job.js';
import { compareStamps } from './receipts.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const AWAITED_RETRIES = 4;
const NO_LONGER_WANTED = new LobbyError('ABORTED', 'this work was cancelled or handed on.');

/** Runs the jobs of one kind that this process owns in one partition. */
export class Worker {
  private readonly attempts = new Map<string, Attempt>();
  private readonly index: JobIndex<unknown>;
  private readonly timeoutMs: number;
  private stopTimer: (() => void) | undefined;
  private floor: Stamp = [-Infinity, 0];
  private floorUses = 0;

  constructor(
    private readonly host: Host,
    private readonly sender: string,
    private readonly tx: Batch,
    private readonly commands: BackgroundCommands,
    readonly job: Job<unknown>,
    private readonly onEnded: () => void,
  ) {
    this.index = tx.index(job.table) as JobIndex<unknown>;
    this.timeoutMs = job.options.timeoutMs ?? 30_000;
  }

  /** Whether the process should stay open for a retry. It does for a job's first few. */
  get awaitsRetry(): boolean {
    const next = this.tx.nextDue(this.job.table)?.value;
    return this.host.followsStoreTime && next !== undefined && next.failures <= AWAITED_RETRIES;
  }

  /** Starts and stops attempts to match the committed records. */
  reconcile(): void {
    const { changed } = this.index;
    if (changed.length === 0) return;
    this.index.changed = [];
    for (const { key } of changed) this.reconcileJob(key);
  }

  pending(subject: string): PendingJob<unknown>[] {
    return [...(this.index.bySubject.get(subject) ?? [])]
      .map((key) => {
        const record = this.tx.get(this.job.table, key)!;
        return { payload: record.payload, delivery: this.deliveryOf(key, record) };
      })
      .sort((a, b) => compareStamps(a.delivery.stamp, b.delivery.stamp));
  }

  stop(): void {
    for (const attempt of this.attempts.values()) this.forget(attempt);
    this.stopTimer?.();
  }

  private reconcileJob(key: string): void {
    const record = this.tx.get(this.job.table, key);
    const isOurs = record?.owner === this.host.processId;
    const current = this.attempts.get(key);
    if (current) {
      if (isOurs && current.isOf(record) && record.failures === current.record.failures) return;
      this.forget(current);
    }
    if (!isOurs) return;
    const attempt = new Attempt(key, record);
    this.attempts.set(key, attempt);
    this.tx.workload++;
    this.job.limit(() => this.run(attempt));
  }

  private forget(attempt: Attempt): void {
    if (!attempt.over) attempt.abort(NO_LONGER_WANTED);
    this.attempts.delete(attempt.key);
    this.tx.workload--;
    this.onEnded();
  }

  private run(attempt: Attempt): Promise<void> | void {
    if (attempt.over) return;
    let result: unknown;
    try {
      const context = new AttemptContext(attempt, this.tx.key, this.deliveryOf);
      result = this.job.options.run(attempt.record.payload, context);
    } catch (cause) {
      return this.fail(attempt, cause ?? 'an empty rejection');
    }
    if (!isThenable(result)) return this.succeed(attempt, result);

    attempt.timesOutAt = this.host.clock.now() + this.timeoutMs;
    this.watchTimeouts(this.timeoutMs);
    Promise.resolve(result).then(
      (value) => this.succeed(attempt, value),
      (cause) => this.fail(attempt, cause ?? 'an empty rejection'),
    );
    return new Promise((resolve) => (attempt.release = resolve));
  }

  // Attempts time out in the order they start, so one timer serves them all.
  private watchTimeouts(delayMs: number): void {
    const { clock } = this.host;
    this.stopTimer ??= clock.schedule(delayMs, () => {
      this.stopTimer = undefined;
      const now = clock.now();
      let next = Infinity;
      for (const attempt of this.attempts.values()) {
        if (attempt.timesOutAt <= now) this.fail(attempt, undefined);
        else next = Math.min(next, attempt.timesOutAt);
      }
      if (next < Infinity) this.watchTimeouts(next - now);
    });
  }

  private succeed(attempt: Attempt, result: unknown): void {
    if (attempt.over) return;
    attempt.end();
    this.store(attempt, (tx, record) => {
      const { key } = attempt;
      const error = this.deleteJob(tx, key, () =>
        this.job.options.onDone?.(tx, result, record.payload, key),
      );
      if (error) this.countFailure(tx, key, record, error);
    });
  }

  /** Deletes a job along with what its hook writes. If the hook throws, the job stays. */
  private deleteJob(tx: Batch, key: string, hook: () => void): LobbyError | undefined {
    try {
      return tx.attempt(() => {
        tx.delete(this.job.table, key);
        hook();
        return undefined;
      });
    } catch (cause) {
      return this.report(key, cause);
    }
  }

  private fail(attempt: Attempt, cause: unknown): void {
    if (attempt.over) return;
    const error = this.report(attempt.key, cause);
    attempt.abort(error);
    this.store(attempt, (tx, record) => {
      if (record.owner === this.host.processId) this.countFailure(tx, attempt.key, record, error);
    });
  }

  private countFailure(
    tx: Batch,
    key: string,
    record: JobRecord<unknown>,
    error: LobbyError,
  ): void {
    const { table, options } = this.job;
    const failures = record.failures + 1;
    const giveUp = (): void => options.onFail?.(tx, error, record.payload, key);
    if (failures >= (options.attempts ?? Infinity) && !this.deleteJob(tx, key, giveUp)) return;
    const retryAt = tx.now + Math.min(FIRST_PAUSE_MS * 2 ** record.failures, LONGEST_PAUSE_MS);
    tx.put(table, key, { ...record, failures, owner: undefined, retryAt });
  }

  /**
   * Stores an attempt's outcome, and retries until that succeeds. A failure of the store must not
   * make the job itself run again.
   */
  private store(attempt: Attempt, write: (tx: Batch, record: JobRecord<unknown>) => void): void {
    if (this.attempts.get(attempt.key) !== attempt) return;
    const command = (tx: Batch): void => {
      const record = tx.get(this.job.table, attempt.key);
      if (attempt.isOf(record)) write(tx, record);
    };
    this.commands.runInBackground(command).catch((cause: unknown) => {
      if (!(cause instanceof LobbyError)) this.report(attempt.key, cause);
      this.host.ioClock.schedule(RETRY_MS, () => this.store(attempt, write));
    });
  }

  private report(key: string, cause: unknown): LobbyError {
    const { options } = this.job;
    const what = cause === undefined ? `took over ${this.timeoutMs} ms` : messageOf(cause);
    const message = `the job ${quote(options.name)} failed for ${quote(key)}: ${what}`;
    const error =
      options.describeFailure?.(key, cause) ?? new LobbyError('JOB_FAILED', message, { cause });
    this.host.onError(error);
    return error;
  }

  private readonly deliveryOf = (key: string, record: JobRecord<unknown>): Delivery => {
    const stamp: Stamp = [record.createdAt, record.seq];
    // Finding the floor scans every pending job. A floor that is out of date is too low, which is
    // safe, so with a long backlog one scan serves several deliveries.
    if (--this.floorUses < 0 || compareStamps(stamp, this.floor) < 0) {
      this.floor = stamp;
      for (const [, { createdAt, seq }] of this.tx.entries(this.job.table)) {
        if (compareStamps([createdAt, seq], this.floor) < 0) this.floor = [createdAt, seq];
      }
      this.floorUses = this.tx.count(this.job.table) >> 4;
    }
    return { sender: this.sender, key, stamp, floor: this.floor };
  };
}
