import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ticket } from '@lobby-sdk/core';
import type { ModeIndex } from '../lobby/indexes.js';
import type { Session } from '../lobby/session.js';
import { isBacklogged } from '../matches/launch.js';
import { strategyFailed } from '../rooms/placement.js';
import { refill } from '../rooms/refill.js';
import { roomsAvailable } from '../rooms/seats.js';
import { requeueStranded, strandedRooms } from '../rooms/stranded.js';
import { commitPlan, planOf, type Plan } from './proposals.js';
import { gatherView, type Scope } from './view.js';

export const SLICE_MS = 3;
const SLICE_TICKETS = 400;

/** What one pass found out. */
export interface PassEnd {
  /** When the next is needed, if nothing changes. */
  readonly nextRunAt: number;
  /** The earliest that a ticket which it left out lists this mode; `Infinity` if it left out none. */
  readonly nextChoices: number;
}

/**
 * Seats whoever can be seated in one mode, among tickets that list it within their first `choices`.
 */
export async function runPass(
  session: Session,
  index: ModeIndex,
  choices: number,
  isStopped: () => boolean,
): Promise<PassEnd> {
  const { tx } = session;
  const { mode, queue } = index;
  const place = async (): Promise<boolean> =>
    (queue.parked.size > 0 || [...queue.lines.values()].some((line) => line.size > 0)) &&
    session.run(() => refill(tx, mode.name));

  const passedOver = await place();
  if (!mode.strategy.search || queue.size === 0)
    return { nextRunAt: passedOver ? 0 : Infinity, nextChoices: Infinity };
  if (isBacklogged(tx)) return { nextRunAt: 0, nextChoices: Infinity };
  if (strandedRooms(index).length > 0) await session.run(() => requeueStranded(tx, index));
  if (roomsAvailable(index) > 0) index.searchedThrough = tx.index.nextOrder();
  const scope = { choices, nextChoices: Infinity };
  const nextRunAt = await runSearch(session, index, scope, isStopped);
  return {
    nextRunAt: passedOver && (await place()) ? 0 : nextRunAt,
    nextChoices: scope.nextChoices,
  };
}

/**
 * The search runs on a snapshot, outside any commit, so joins go on meanwhile; its proposals are
 * rechecked and committed a slice at a time.
 */
async function runSearch(
  session: Session,
  index: ModeIndex,
  scope: Scope,
  isStopped: () => boolean,
): Promise<number> {
  const { tx } = session;
  let sliceStart = performance.now();
  const slice = new Slice(session, index);
  const search = plansOf(session, index, scope, slice);
  for (;;) {
    const step = search.next();
    if (step.done || (step.value && slice.add(step.value) >= SLICE_TICKETS)) await slice.commit();
    if (step.done) return slice.wasOvertaken ? 0 : step.value;
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await nextTurn();
    if (isStopped() || isBacklogged(tx)) return 0;
    sliceStart = performance.now();
  }
}

/** The strategy's search, with its faults turned into one `error` event a pass. */
function* plansOf(
  { tx, partition }: Session,
  index: ModeIndex,
  scope: Scope,
  slice: Slice,
): Generator<Plan | undefined, number> {
  const { mode } = index;
  const view = yield* gatherView(tx, index, partition.now(), scope);
  slice.searched = view.tickets;
  let fault: { cause: unknown } | undefined;
  try {
    const search = mode.strategy.search!(view);
    // Bounds a strategy that proposes for ever.
    for (let proposals = 0; proposals <= 2 * view.tickets.length + 100;) {
      const step = search.next();
      if (step instanceof Promise) throw new Error('search must be a synchronous generator');
      if (step.done) return fault ? 0 : Number(step.value?.nextRunAt) || 0;
      let plan: Plan | undefined;
      if (step.value !== undefined) {
        proposals++;
        try {
          plan = planOf(step.value, view);
        } catch (cause) {
          fault ??= { cause };
        }
      }
      yield plan;
    }
    throw new Error('search made far more proposals than there are tickets');
  } catch (cause) {
    fault ??= { cause };
    return 0;
  } finally {
    if (fault) tx.report(strategyFailed(mode, fault.cause));
  }
}

class Slice {
  /** Whether any plan was dropped, which leaves its other tickets to be searched again. */
  wasOvertaken = false;
  searched: readonly Ticket[] = [];
  private plans: Plan[] = [];
  private tickets = 0;
  private known: Set<string> | undefined;
  private blamed = false;

  constructor(
    private readonly session: Session,
    private readonly index: ModeIndex,
  ) {}

  /** @returns How many tickets it now holds. */
  add(plan: Plan): number {
    this.plans.push(plan);
    return (this.tickets += plan.tickets.length);
  }

  async commit(): Promise<void> {
    const { plans, index } = this;
    if (plans.length === 0) return;
    this.plans = [];
    this.tickets = 0;
    const dropped = await this.session.run((tx) =>
      plans.filter((plan) => !commitPlan(tx, index, plan)),
    );
    if (dropped.length === 0) return;
    this.wasOvertaken = true;
    const known = (this.known ??= new Set(this.searched.map(({ id }) => id)));
    if (this.blamed || dropped.every((plan) => plan.tickets.every(({ id }) => known.has(id))))
      return;
    this.blamed = true;
    this.session.tx.report(
      strategyFailed(index.mode, new Error('a proposal holds a ticket that is not in the view')),
    );
  }
}
