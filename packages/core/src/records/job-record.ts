/** A pending job in its table: its payload, who runs it, and how it has fared so far. */
export interface JobRecord<Payload> {
  /** What it was started with. */
  readonly payload: Payload;
  /** When it was started, in epoch milliseconds. */
  readonly createdAt: number;
  /** The commit that started it. */
  readonly seq: number;
  /** How many attempts have failed. */
  readonly failures: number;
  /** The process that is running it. */
  readonly owner?: string;
  /** When the pause after a failure ends. */
  readonly retryAt?: number;
}

/** Tells a running job which attempt it is, and when its work is no longer wanted. */
export interface JobContext {
  /** The key that it was started with. */
  readonly key: string;
  /** Which partition of its pool it belongs to. */
  readonly partition: string;
  /** Counts from 1. */
  readonly attempt: number;
  /** Aborted when the attempt times out, is cancelled or is taken over, or its process closes. */
  readonly signal: AbortSignal;
  /** For `tx.once` in the partition that the job writes to. */
  readonly delivery: Delivery;
}

/** When a job was started. Time leads, because a failover can use a sequence number twice. */
export type Stamp = readonly [time: number, seq: number];

/** Identifies one job to the partition that it writes to. Pass it to `tx.once` there. */
export interface Delivery {
  /** The sending partition and kind of job. */
  readonly sender: string;
  /** The job's key. */
  readonly key: string;
  /** When the job was started. */
  readonly stamp: Stamp;
  /** Every job of this sender that was started before this is done. */
  readonly floor: Stamp;
}
