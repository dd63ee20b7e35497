import progress from 'cli-progress';

/** Work that ends sooner than this shows no bar. */
const QUIET_MS = 1000;

/** Draws on standard error, and only if that is a terminal. */
export class ProgressBar {
  private readonly shownAt = performance.now() + QUIET_MS;
  private bar: progress.SingleBar | undefined;

  readonly update = (done: number): void => {
    if (performance.now() < this.shownAt) return;
    if (!this.bar) {
      const format = '{bar} {percentage}%  {duration_formatted}';
      this.bar = new progress.SingleBar(
        { format, clearOnComplete: true, linewrap: true },
        progress.Presets.shades_classic,
      );
      this.bar.start(1, done);
    }
    this.bar.update(done);
  };

  /** Wipes the bar. The next update draws it again. */
  clear(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
