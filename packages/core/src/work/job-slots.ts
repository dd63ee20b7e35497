import Queue from 'yocto-queue';

/** Work that holds a slot until it returns or, if it returns a promise, until that resolves. It never throws. */
type Task = () => Promise<void> | void;

const NEXT_MICROTASK = Promise.resolve();

/**
 * Bounds how many tasks run at once. They start in order, in a later microtask. Tasks that arrive together
 * share it, and one that ends at once needs no promise, which is most of the cost of a general limiter.
 */
export class JobSlots {
  private readonly waiting = new Queue<Task>();
  private isScheduled = false;

  constructor(private free: number) {}

  readonly add = (task: Task): void => {
    this.waiting.enqueue(task);
    if (this.isScheduled) return;
    this.isScheduled = true;
    void NEXT_MICROTASK.then(this.start);
  };

  private readonly start = (): void => {
    this.isScheduled = false;
    while (this.free > 0 && this.waiting.size > 0) {
      const running = this.waiting.dequeue()!();
      if (!running) continue;
      this.free--;
      void running.then(this.release);
    }
  };

  private readonly release = (): void => {
    this.free++;
    this.start();
  };
}
