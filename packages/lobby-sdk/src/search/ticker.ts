import { setImmediate as nextTurn } from 'node:timers/promises';
import { shortStartInMs, type Commit } from '@lobby-sdk/core';
import { LEASE_TABLE } from '@lobby-sdk/core/internal';
import { settleDuty } from '../lobby/duties.js';
import type { ModeIndex } from '../lobby/indexes.js';
import type { Session } from '../lobby/session.js';
import { isCurrent } from '../tickets/queue.js';
import { runPass, SLICE_MS } from './pass.js';

const GATHER_MS = 100;
/** Later choices share one round, or tickets that list many modes would cost the square of that. */
const ORDERED_CHOICES = 4;

/** Decides when each mode is searched: on `tick()`, and by itself whenever that could seat anyone. */
export class Ticker {
  private readonly modes: readonly ModeIndex[];
  private readonly nextRunAt = new Map<ModeIndex, number>();
  private readonly alive = new Set<string>();
  private timer: { readonly at: number; cancel(): void } | undefined;
  private running: Promise<void> | undefined;
  private lastRanAt = -Infinity;
  private stopped = false;

  constructor(
    private readonly session: Session,
    private readonly onPass: (mode: string, tookMs: number) => void,
  ) {
    this.modes = [...session.tx.index.modes.values()];
    session.partition.subscribe({
      onCommit: (commit) => this.hear(commit),
      onLoad: () => this.schedule(),
    });
  }

  tick(): Promise<void> {
    const release = this.session.partition.hold();
    return this.inTurn(async () => {
      await this.session.run(() => {});
      await this.session.partition.runDeadlines();
      await this.search(this.modes);
    }).finally(release);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.timer?.cancel();
    await this.running;
  }

  /** Passes never overlap on one process. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.running ? this.running.then(work) : work();
    const ended = (): void => {
      if (this.running !== running) return;
      this.running = undefined;
      this.schedule();
    };
    const running = (this.running = done.then(ended, ended));
    this.session.partition.track(running);
    return done;
  }

  /** Every ticket's first choice of mode is searched before any second choice, and so on. */
  private async search(modes: readonly ModeIndex[]): Promise<void> {
    const now = this.session.partition.now();
    const due = modes.filter((index) => index.queue.size > 0 && this.dueAt(index) <= now);
    // For each mode, the round in which it next gains a ticket. It is not searched in between.
    const nextRounds = new Map(due.map((index) => [index, 1]));
    let sliceStart = performance.now();
    for (let round = 1; round <= ORDERED_CHOICES + 1; round++) {
      const choices = round > ORDERED_CHOICES ? Infinity : round;
      for (const [index, next] of [...nextRounds].sort((a, b) => a[1] - b[1])) {
        if (next > choices) break;
        const nextChoices = await this.pass(index, choices);
        if (nextChoices === Infinity) nextRounds.delete(index);
        else nextRounds.set(index, nextChoices);
        if (nextRounds.size === 0 || performance.now() - sliceStart < SLICE_MS) continue;
        await nextTurn();
        sliceStart = performance.now();
      }
    }
  }

  /** @returns The round in which the mode gains a ticket that this pass left out. */
  private async pass(index: ModeIndex, choices: number): Promise<number> {
    index.changed = false;
    // Until the pass says otherwise, in case it fails.
    this.nextRunAt.set(index, 0);
    const startedAt = performance.now();
    const { nextRunAt, nextChoices } = await runPass(
      this.session,
      index,
      choices,
      () => this.stopped,
    );
    if (nextChoices === Infinity) this.nextRunAt.set(index, nextRunAt);
    this.onPass(index.mode.name, performance.now() - startedAt);
    return nextChoices;
  }

  private dueAt(index: ModeIndex): number {
    return index.changed ? 0 : (this.nextRunAt.get(index) ?? 0);
  }

  private hear({ changes }: Commit): void {
    const { tx, partition } = this.session;
    if (this.isQuiet()) return;
    // A stalled process that comes back frees its tickets without touching them.
    for (const { table, key, value } of changes) {
      if (table !== LEASE_TABLE) continue;
      if (!value || !partition.isAlive(key)) this.alive.delete(key);
      else if (this.alive.size < this.alive.add(key).size) tx.index.touchAll();
    }
    this.schedule();
  }

  private isQuiet(): boolean {
    for (const { queue } of this.modes) if (queue.size > 0) return false;
    return this.session.partition.records.count(this.session.tx.tables.searchers) === 0;
  }

  private schedule(): void {
    const { tx, partition, clock } = this.session;
    if (this.running || this.stopped || !tx.settings.background) return;
    let dueAt = Infinity;
    for (const index of this.modes) dueAt = Math.min(dueAt, this.wantsTimerAt(index));
    if (dueAt === Infinity || (this.timer && this.timer.at <= dueAt)) return;

    const now = partition.now();
    const { tickMs } = tx.settings;
    const at = Math.max(dueAt, this.lastRanAt + tickMs, now + Math.min(tickMs, GATHER_MS));
    if (this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const isPending = this.modes.some((index) => hasPendingWork(index, this.lastRanAt));
    const release = isPending && !tx.settings.clock ? partition.hold() : () => {};
    const cancel = clock.schedule(at - now, () => {
      this.timer = undefined;
      this.lastRanAt = at;
      // A failing store is reported by the partition, and the pass is due again.
      this.inTurn(() => this.runDue()).then(release, release);
    });
    this.timer = { at, cancel: () => (cancel(), release()) };
  }

  private searcherOf(mode: string): string | undefined {
    return this.session.partition.records.get(this.session.tx.tables.searchers, mode);
  }

  private wantsTimerAt(index: ModeIndex): number {
    const { partition } = this.session;
    const searcher = this.searcherOf(index.mode.name);
    if (index.queue.size === 0) return searcher === partition.processId ? 0 : Infinity;
    return searcher === undefined || searcher === partition.processId
      ? this.dueAt(index)
      : Infinity;
  }

  private async runDue(): Promise<void> {
    const { session } = this;
    const { tx, partition } = session;
    const ours: ModeIndex[] = [];
    for (const index of this.modes) {
      const { name, strategy } = index.mode;
      if (this.wantsTimerAt(index) > partition.now()) continue;
      // Placing is cheap and mostly a no-op, so only searches take turns.
      const mustSettle =
        index.queue.size === 0 || (strategy.search && this.searcherOf(name) === undefined);
      if (mustSettle)
        await session.run(() => settleDuty(tx, tx.tables.searchers, name, index.queue.size > 0));
      if ((this.searcherOf(name) ?? partition.processId) === partition.processId) ours.push(index);
    }
    await this.search(ours);
  }
}

/** Tickets that were never searched, and a coming short start, hold the process open. */
function hasPendingWork(
  { changed, queue, mode: { shape } }: ModeIndex,
  searchedAt: number,
): boolean {
  if (changed || shape.startAfterMs === undefined) return changed && queue.size > 0;
  let players = 0;
  let isComing = false;
  for (const arrival of queue.inOrder()) {
    if (!isCurrent(arrival)) continue;
    players += arrival.ticket.players.length;
    isComing ||= shortStartInMs(arrival.ticket, shape, searchedAt) > 0;
    if (isComing && players >= shape.minPlayers) return true;
  }
  return false;
}
