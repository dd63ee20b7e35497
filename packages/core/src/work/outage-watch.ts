import type { Commit, Head } from '../contracts/store.js';
import type { Batch } from '../partition/batch.js';
import type { Host } from '../partition/host.js';
import type { PartitionClient } from '../partition/partition-client.js';
import { addOutage, postponed, SHORTEST_OUTAGE_MS } from './outages.js';

/** Pulses are sent only this close to the end of a countdown, so an idle lobby writes nothing. */
const WATCHED_MS = 60_000;
const PULSE_MS = 1000;
/** Processes pulse at different moments, so that one commit serves them all. */
const PULSE_SPREAD_MS = 500;
const SILENCE_MS = 3000;

/**
 * Finds outages, and stores them before any deadline can run. It has two sources.
 *
 * A process that saw the store fail knows when that began. But the first process back may have just
 * started, or there may have been none running. So while a countdown nears its end, processes commit
 * at least once a second, if need be an empty pulse. A longer silence in the log is then an outage,
 * and every process reads it the same way.
 */
export class OutageWatch {
  /** When another process first committed during this one's trouble. */
  private othersResumedAt: number | undefined;
  private isRecorded = false;
  private readonly pulseMs: number;

  constructor(
    host: Host,
    private readonly client: PartitionClient,
    private readonly pulses: boolean,
  ) {
    // A run on an injected clock must repeat exactly.
    this.pulseMs = PULSE_MS + (host.followsStoreTime ? Math.random() * PULSE_SPREAD_MS : 0);
  }

  /** When this process should commit, if nobody else has, given when the next countdown ends. */
  pulseAt(head: Head | undefined, countdownEndsAt: number): number {
    if (!this.pulses || !head) return Infinity;
    return Math.max(head.time + this.pulseMs, countdownEndsAt - WATCHED_MS);
  }

  /**
   * Notes a commit that another process made while this one could not reach the store. The outage
   * ended for players at that commit, since from then on only this process was cut off.
   */
  receive({ head }: Commit): void {
    const since = this.client.outageSince;
    if (since !== undefined && head.time > since + SHORTEST_OUTAGE_MS)
      this.othersResumedAt ??= head.time;
  }

  /**
   * Call when this process has missed more commits than the log keeps. Others were committing, and
   * have stored any outage that they saw, so this process does not store its own.
   */
  fellBehind(): void {
    this.othersResumedAt ??= this.client.outageSince;
  }

  /** Begins each batch. */
  record(tx: Batch, head: Head | undefined): void {
    const since = this.client.outageSince;
    this.isRecorded = since !== undefined;
    const silentSince = this.silentSince(tx, head);
    if (since !== undefined && this.othersResumedAt === undefined) {
      // A process that started during the outage knows only that there was one.
      const from = Math.min(since === -Infinity ? Infinity : since, silentSince);
      addOutage(tx, [from, tx.now]);
    } else {
      if (since !== undefined && since > -Infinity) addOutage(tx, [since, this.othersResumedAt!]);
      if (silentSince < Infinity) addOutage(tx, [silentSince, tx.now, 'unwitnessed']);
    }
    // The bound is cheap to read, and mostly settles it.
    if (this.pulseAt(head, tx.dueBounds.countdownAt) > tx.now) return;
    if (this.pulseAt(head, tx.nextCountdownAt) <= tx.now) tx.fence = true;
  }

  /**
   * Call when a batch has been committed, which ends the outage. A successful read does not end it,
   * because a full store still answers reads.
   */
  committed(): void {
    if (!this.isRecorded) return;
    this.isRecorded = false;
    this.client.outageSince = this.othersResumedAt = undefined;
  }

  /** Since when pulses have been missing; `Infinity` if none is. */
  private silentSince(tx: Batch, head: Head | undefined): number {
    if (!head || tx.now - head.time <= SILENCE_MS) return Infinity;
    // An upgrade to a new format stops every process, whether or not the old ones sent pulses.
    if (!head.pulses && head.format === tx.host.format) return Infinity;
    applyPostponements(tx, tx.now + WATCHED_MS);
    const since = Math.max(head.time, tx.nextCountdownAt - WATCHED_MS);
    return tx.now - since > SILENCE_MS ? since : Infinity;
  }
}

/**
 * Moves countdowns to their postponed times. One that an earlier outage put off may look close to
 * its end when it is not, and then the lack of pulses for it would be mistaken for an outage.
 */
function applyPostponements(tx: Batch, until: number): void {
  for (const records of tx.all) {
    const { due, table } = records;
    while (table.deadline?.setAt && due.firstTime <= until) {
      const { key, value } = due.first!;
      const setAt = table.deadline.setAt(value, key);
      const dueAt = postponed(tx, table.deadline.dueAt(value, key)!, setAt);
      if (dueAt <= due.firstTime) break;
      records.schedule(due.first!, dueAt);
    }
  }
}
