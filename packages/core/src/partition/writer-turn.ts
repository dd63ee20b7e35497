import type { Clock } from '../contracts/clock.js';
import type { Follower } from './follower.js';

export const TURN_MS = 10;
const LONGEST_TURN_MS = 200;

/** Waits for the writers that the store has put ahead of this one. */
export class WriterTurn {
  private onWake: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly follower: Follower,
  ) {}

  /** Call when there may be a commit to follow. */
  wake(): void {
    this.onWake?.();
  }

  async wait(ahead: number, sync: () => Promise<unknown>): Promise<void> {
    const { follower } = this;
    const turnSeq = follower.seq + ahead;
    let late = false;
    // A watching process is told of each commit, so it stops waiting only if none comes for a
    // while. With a fixed time for each turn, it would commit too early when writers are slow, be
    // refused, and slow them further.
    const startTimer = (): (() => void) =>
      this.clock.schedule(follower.isWatching ? LONGEST_TURN_MS : ahead * TURN_MS, () => {
        late = true;
        this.wake();
      });
    let cancel = startTimer();
    try {
      for (;;) {
        const { seq } = follower;
        follower.applyHints();
        if (follower.stale) await sync();
        if (late || follower.seq >= turnSeq) return;
        if (follower.seq !== seq) {
          cancel();
          cancel = startTimer();
        }
        if (!follower.hasHints) await new Promise<void>((resolve) => (this.onWake = resolve));
      }
    } finally {
      this.onWake = undefined;
      cancel();
    }
  }
}
