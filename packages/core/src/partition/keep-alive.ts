const FIRST_CHECK_MS = 10;
const LATER_CHECK_MS = 100;

/**
 * Holds the process open while there is work. All other timers and sockets let it exit. Looking now
 * and then is far cheaper than taking and releasing a hold around every call.
 */
export class KeepAlive {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly isBusy: () => boolean) {}

  /** Call when work begins. */
  touch(delayMs = FIRST_CHECK_MS): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.isBusy()) this.touch(LATER_CHECK_MS);
    }, delayMs);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
