import type { Delivery, JobContext, JobRecord } from '../records/job-record.js';

/** One run of a job on this process, from waiting for a slot until its outcome is stored. */
export class Attempt {
  /** When it must be done, once it is running. */
  timesOutAt = Infinity;
  /** Whether its outcome is known, or no longer wanted. */
  over = false;
  /** Frees its slot, even if the work itself never returns. */
  release: (() => void) | undefined;
  private controller: AbortController | undefined;
  private abortReason: Error | undefined;

  constructor(
    readonly key: string,
    readonly record: JobRecord<unknown>,
  ) {}

  /** Made on demand, because an `AbortController` costs more to make than the rest of a match. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.abortReason) this.controller.abort(this.abortReason);
    return this.controller.signal;
  }

  /** Whether `record` is still the stored form of this attempt's job. */
  isOf(record: JobRecord<unknown> | undefined): record is JobRecord<unknown> {
    return record?.seq === this.record.seq && record.createdAt === this.record.createdAt;
  }

  end(): void {
    this.over = true;
    this.timesOutAt = Infinity;
    this.release?.();
  }

  abort(reason: Error): void {
    this.end();
    this.abortReason = reason;
    this.controller?.abort(reason);
  }
}

/** What the job's own code sees of an attempt. */
export class AttemptContext implements JobContext {
  readonly key: string;
  readonly attempt: number;
  readonly #source: Attempt;
  readonly #deliveryOf: (key: string, record: JobRecord<unknown>) => Delivery;

  constructor(
    source: Attempt,
    readonly partition: string,
    deliveryOf: (key: string, record: JobRecord<unknown>) => Delivery,
  ) {
    this.key = source.key;
    this.attempt = source.record.failures + 1;
    this.#source = source;
    this.#deliveryOf = deliveryOf;
  }

  get signal(): AbortSignal {
    return this.#source.signal;
  }

  get delivery(): Delivery {
    return this.#deliveryOf(this.key, this.#source.record);
  }
}
