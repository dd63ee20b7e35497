import type { ExplainView, SearchView } from '@lobby-sdk/core';
import type { ModeIndex } from '../../model/indexes.js';
import type { LobbyTransaction } from '../../model/transaction.js';
import { byPool, gatherView, withMemory } from '../../model/views/search-view.js';
import type { LobbyRuntime } from '../runtime.js';
import type { RecentWaits } from './recent-waits.js';

const SHORT_QUEUE = 200;
const SHARED_MS = 1000;
const SHARED_WHILE_SIZE_WITHIN = 0.1;

/**
 * Search views for `explain`. The tickets of a long queue share one view for up to a second. If
 * each built its own, the cost of their polling would grow with the square of the queue's length.
 */
export class RecentViews {
  private readonly shared = new Map<ModeIndex, { view: SearchView; size: number }>();

  /** What strategies are shown of each pool's view. They keep their own readings by it, so it must stay the same object. */
  private readonly shown = new WeakMap<SearchView, ExplainView>();

  constructor(
    runtime: LobbyRuntime,
    private readonly waits: RecentWaits,
  ) {
    runtime.partition.subscribe({
      onCommit: ({ head }) => this.shared.size > 0 && this.forgetOutdated(head.time),
    });
  }

  of(tx: LobbyTransaction, index: ModeIndex, pool: string | undefined): ExplainView {
    const whole = this.wholeOf(tx, index);
    const view = byPool(whole).get(pool) ?? { ...whole, tickets: [], openings: [] };
    if (!this.shown.has(view))
      this.shown.set(view, {
        ...withMemory(tx, view, pool),
        arrivals: this.waits.arrivalsIn(index.mode.name, pool),
      });
    return this.shown.get(view)!;
  }

  private wholeOf(tx: LobbyTransaction, index: ModeIndex): SearchView {
    this.forgetOutdated(tx.now);
    const shared = this.shared.get(index);
    if (shared) return shared.view;

    const steps = gatherView(tx, index, tx.now, { choices: Infinity, nextChoices: Infinity });
    let step = steps.next();
    while (!step.done) step = steps.next();
    const { size } = index.queue;
    if (size > SHORT_QUEUE) this.shared.set(index, { view: step.value, size });
    return step.value;
  }

  private forgetOutdated(now: number): void {
    for (const [index, { view, size }] of this.shared) {
      const hasChanged = Math.abs(index.queue.size - size) > size * SHARED_WHILE_SIZE_WITHIN;
      if (hasChanged || now - view.now >= SHARED_MS) this.shared.delete(index);
    }
  }
}
