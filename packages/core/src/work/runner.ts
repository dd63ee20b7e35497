import type { Batch } from '../partition/batch.js';
import type { Host } from '../partition/host.js';
import type { PendingJob } from '../partition/partition.js';
import type { Job } from '../records/transaction.js';
import type { BackgroundCommands } from './deadline-timer.js';
import { Worker } from './worker.js';

const DRAIN_MS = 2000;

/** All of one partition's workers. */
export class JobRunner {
  private readonly workers: readonly Worker[];
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly host: Host,
    name: string,
    private readonly tx: Batch,
    commands: BackgroundCommands,
  ) {
    const onEnded = (): void => {
      if (tx.workload === 0) this.onIdle?.();
    };
    this.workers = host.jobs.map((job) => {
      const sender = JSON.stringify([name, job.options.name]);
      return new Worker(host, sender, tx, commands, job, onEnded);
    });
  }

  get isBusy(): boolean {
    const { workload, working } = this.tx;
    return workload > 0 || (working && this.workers.some((worker) => worker.awaitsRetry));
  }

  /** @returns Whether any job is running. */
  reconcile(): boolean {
    for (const worker of this.workers) worker.reconcile();
    return this.tx.workload > 0;
  }

  pending<Payload>(job: Job<Payload>, subject: string): PendingJob<Payload>[] {
    const worker = this.workers.find((candidate) => candidate.job.table === job.table);
    return (worker?.pending(subject) ?? []) as PendingJob<Payload>[];
  }

  /** Gives running jobs a moment to end. What is left is aborted, and stays stored for others. */
  async drain(): Promise<void> {
    if (this.tx.workload > 0) {
      let cancel: (() => void) | undefined;
      await new Promise<void>((resolve) => {
        this.onIdle = resolve;
        cancel = this.host.ioClock.schedule(DRAIN_MS, resolve);
      });
      cancel?.();
    }
    for (const worker of this.workers) worker.stop();
  }
}
