import { z } from 'zod';
import { LobbyError, messageOf, quote } from '../contracts/error.js';
import type { Commit } from '../contracts/store.js';
import { parseOptions } from '../input/parse.js';
import type { Job } from '../records/transaction.js';
import { DeadlineTimer } from '../work/deadline-timer.js';
import { runDeadlines } from '../work/deadlines.js';
import { releaseLease } from '../work/leases.js';
import { OutageWatch } from '../work/outage-watch.js';
import { JobRunner } from '../work/runner.js';
import { Batch } from './batch.js';
import { Call, overloaded } from './call.js';
import { Codec } from './codec.js';
import { Follower, type ResyncReason } from './follower.js';
import { createHost, hostOptionsSchema, type Host, type HostOptions } from './host.js';
import { KeepAlive } from './keep-alive.js';
import { PartitionClient } from './partition-client.js';
import type { Partition, PendingJob } from './partition.js';
import { Sequencer, type SequencerHooks } from './sequencer.js';
import { Subscribers, type Subscriber } from './subscribers.js';

const REWRITES_PER_COMMIT = 200;

const optionsSchema = hostOptionsSchema.extend({ name: z.string() });

/** Opens one partition and keeps it loaded. For many small ones, use {@link openPartitions}. */
export function openPartition(options: HostOptions & { name: string }): Partition {
  parseOptions(optionsSchema, options, 'options');
  const partition = new OpenPartition(createHost(options, 1000), options.name, options.name);
  if (options.background ?? true) partition.watch();
  return partition;
}

/** Wires the commit protocol to the work that follows from commits. */
export class OpenPartition implements Partition {
  private readonly codec: Codec;
  readonly records: Batch;
  readonly follower: Follower;
  readonly sequencer: Sequencer;
  readonly subscribers: Subscribers;
  private readonly client: PartitionClient;
  private readonly deadlineTimer: DeadlineTimer;
  private readonly jobs: JobRunner;
  private readonly outage: OutageWatch;
  private readonly keepAlive = new KeepAlive(() => this.holdsProcess);
  private readonly leaveClock: (() => void) | undefined;
  private holds = 0;
  private tracked = 0;
  private onDrained: (() => void)[] = [];
  private lastFailure: string | undefined;
  private closing: Promise<void> | undefined;
  private closed = false;

  constructor(
    private readonly host: Host,
    private readonly name: string,
    key: string,
    beforeCommit?: SequencerHooks['beforeCommit'],
  ) {
    const tx = (this.records = new Batch(host, key));
    // A pooled partition sends no pulses. It is unloaded while nobody uses it, and the missing
    // pulses would be read as an outage.
    const pulses = host.background && beforeCommit === undefined;
    this.subscribers = new Subscribers(tx, (cause) => this.reportSubscriber(cause));
    this.client = new PartitionClient(host.client, name);
    this.outage = new OutageWatch(host, this.client, pulses);
    this.deadlineTimer = new DeadlineTimer(host, tx, this, (at) =>
      this.outage.pulseAt(this.follower.head, at),
    );
    this.jobs = new JobRunner(host, name, tx, this);
    const codec = (this.codec = new Codec(host, tx));
    this.follower = new Follower(host, name, this.client, tx, codec, {
      committed: (commit) => this.announce(commit),
      loaded: (reason) => this.announceLoad(reason),
      wake: () => this.sequencer.wake(),
    });
    this.sequencer = new Sequencer(host, tx, this.client, this.follower, codec, {
      pulses,
      prepare: () => {
        this.outage.record(tx, this.follower.head);
        runDeadlines(tx);
      },
      beforeCommit,
      completed: (commit) => {
        if (commit) this.outage.committed();
        this.lastFailure = undefined;
        if (commit) this.announce(commit);
        else this.startWork();
      },
      failed: (error) => this.reportFailure(error),
      drained: () => this.notifyProgress(),
    });
    this.leaveClock = host.clock.waitFor?.(() => this.whenDrained());
  }

  get processId(): string {
    return this.host.processId;
  }

  get conflicts(): number {
    return this.sequencer.conflicts;
  }

  /** Whether nothing would be lost or delayed by closing it. */
  get isIdle(): boolean {
    const isBusy = this.sequencer.running || this.records.workload > 0;
    return !isBusy && this.subscribers.count === 0 && !this.isAlive(this.processId);
  }

  now(): number {
    return this.client.now(this.follower.head?.time);
  }

  isAlive(processId: string): boolean {
    return this.records.isAlive(processId);
  }

  postponed(dueAt: number, setAt: number): number {
    return this.records.postponed(dueAt, setAt);
  }

  async compact(): Promise<void> {
    const { rewrites } = this.codec;
    const patched = await this.run(() => this.codec.patched());
    while (patched.length > 0) {
      const some = patched.splice(0, REWRITES_PER_COMMIT);
      rewrites.add(some);
      await this.run((tx) => void (tx.fence = true)).finally(() => rewrites.delete(some));
    }
  }

  run<Result, Mapped = Result>(
    command: (tx: Batch) => Result,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped> {
    if (this.closed) return Promise.reject(closedError(this.name));
    const { maxPendingCalls } = this.host;
    if (this.sequencer.calls.length >= maxPendingCalls)
      return Promise.reject(overloaded(this.name, maxPendingCalls));
    this.keepAlive.touch();
    return this.submit(command, then, true);
  }

  /** Runs the partition's own upkeep, which is never refused and never holds the process open. */
  runInBackground(command: (tx: Batch) => void): Promise<void> {
    return this.closed ? Promise.resolve() : this.submit(command, undefined, false);
  }

  async runDeadlines(): Promise<void> {
    const until = await this.run((tx) => tx.now);
    // The fence makes the call a write, so that on a full store it fails rather than spins.
    while (this.records.nextDueAt <= until)
      await this.run((tx) => void (tx.fence ||= tx.nextDueAt <= until));
  }

  pendingJobs<Payload>(job: Job<Payload>, subject: string): PendingJob<Payload>[] {
    return this.jobs.pending(job, subject);
  }

  subscribe(subscriber: Subscriber): () => void {
    return this.subscribers.add(subscriber);
  }

  watch(): void {
    if (!this.closing) this.follower.watch();
  }

  hold(): () => void {
    let held = true;
    this.holds++;
    this.keepAlive.touch();
    return () => {
      if (held) this.holds--;
      held = false;
    };
  }

  track(work: Promise<unknown>): void {
    const done = (): void => {
      this.tracked--;
      this.notifyProgress();
    };
    this.tracked++;
    work.then(done, done);
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  /** Takes no more jobs, and gives those under way a moment to end. */
  async finishJobs(): Promise<void> {
    const release = this.hold();
    // Calls made before this may start jobs of their own.
    if (this.sequencer.calls.length > 0) await this.runInBackground(() => {}).catch(() => {});
    this.records.working = false;
    await this.jobs.drain();
    release();
  }

  private get holdsProcess(): boolean {
    const isBusy = this.holds > 0 || this.sequencer.foregroundCalls > 0 || this.jobs.isBusy;
    return isBusy || (!this.client.isFailing && this.deadlineTimer.isAwaited);
  }

  private submit<Mapped>(
    command: Call['command'],
    then: Call['then'],
    foreground: boolean,
  ): Promise<Mapped> {
    return new Promise<unknown>((resolve, reject) => {
      this.sequencer.add(new Call(command, then, resolve, reject, foreground));
    }) as Promise<Mapped>;
  }

  private announce(commit: Commit): void {
    this.outage.receive(commit);
    this.subscribers.committed(commit);
    this.startWork();
  }

  private announceLoad(reason: ResyncReason | undefined): void {
    this.records.ids.reset();
    if (reason === 'behind') this.outage.fellBehind();
    this.subscribers.loaded(reason);
    this.startWork();
  }

  private startWork(): void {
    if (this.closed) return;
    if (this.jobs.reconcile()) this.keepAlive.touch();
    this.deadlineTimer.set();
  }

  private reportSubscriber(cause: unknown): void {
    const message = `a subscriber of ${quote(this.name)} threw: ${messageOf(cause)}`;
    this.host.onError(new LobbyError('LISTENER_FAILED', message, { cause }));
  }

  // While the store is down every poll fails in the same way, so a repeated code is not reported.
  private reportFailure(cause: unknown): void {
    const error =
      cause instanceof LobbyError
        ? cause
        : new LobbyError('STORE_UNAVAILABLE', `the store failed: ${messageOf(cause)}`, { cause });
    if (this.closing || this.lastFailure === error.code) return;
    this.lastFailure = error.code;
    this.subscribers.failed(error);
    this.host.onError(error);
  }

  /** Resolves when this process has nothing in flight, or the store is seen to be failing. */
  private whenDrained(): Promise<void> | undefined {
    const isWorking = this.sequencer.running || this.tracked > 0;
    if (this.client.isFailing || !(isWorking || this.deadlineTimer.isFiring)) return undefined;
    return new Promise((resolve) => {
      if (!isWorking) return void setImmediate(resolve);
      const timer = setTimeout(resolve, 100);
      this.onDrained.push(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  private notifyProgress(): void {
    if (this.onDrained.length > 0) for (const resolve of this.onDrained.splice(0)) resolve();
  }

  private async shutDown(): Promise<void> {
    const release = this.hold();
    await this.finishJobs();
    const mayOwn = this.sequencer.calls.length > 0 || this.isAlive(this.processId);
    // If this fails the lease lapses by itself a little later.
    const released = mayOwn && this.runInBackground(releaseLease).catch(() => {});
    this.closed = true;
    this.deadlineTimer.stop();
    this.follower.unwatch();
    await released;

    this.leaveClock?.();
    release();
    this.keepAlive.stop();
  }
}

export function closedError(name: string): LobbyError {
  return new LobbyError('CLOSED', `${quote(name)} was closed on this process. Open a new one.`);
}
