import { manualClock, type ManualClock } from 'lobby-sdk/testing';

type Tasks = ((() => void) | undefined)[];

/** Virtual time that stands still while a call to the lobby is under way, and stops at a failure. */
export class Timeline {
  readonly clock: ManualClock;
  private readonly tasksByTime = new Map<number, Tasks>();
  private pending = 0;
  private onIdle: (() => void) | undefined;
  private failure: { cause: unknown } | undefined;

  constructor(startMs: number) {
    this.clock = manualClock(startMs);
    this.clock.waitFor!(() =>
      this.pending === 0 ? undefined : new Promise((resolve) => (this.onIdle = resolve)),
    );
  }

  /**
   * Tasks of one instant share a timer, and so a commit.
   * @returns The function that cancels it.
   */
  at(time: number, task: () => void): () => void {
    const tasks = this.tasksByTime.get(time) ?? this.open(time);
    const place = tasks.push(task) - 1;
    return () => (tasks[place] = undefined);
  }

  /** Holds time until a call settles. If it rejects, so does the run. */
  track(call: Promise<unknown>): void {
    this.pending++;
    call.then(this.callEnded, (cause: unknown) => {
      this.fail(cause);
      this.callEnded();
    });
  }

  fail(cause: unknown): void {
    this.failure ??= { cause };
  }

  async advance(ms: number): Promise<void> {
    await this.clock.advance(ms);
    if (this.failure) throw this.failure.cause;
  }

  private open(time: number): Tasks {
    const tasks: Tasks = [];
    this.tasksByTime.set(time, tasks);
    this.clock.schedule(time - this.clock.now(), () => {
      this.tasksByTime.delete(time);
      if (!this.failure) for (const task of tasks) task?.();
    });
    return tasks;
  }

  private readonly callEnded = (): void => {
    if (--this.pending === 0) this.onIdle?.();
  };
}
