import { waitedMs, type Json, type SearchView, type Ticket } from '@lobby-sdk/core';
import type { RuleQueue, SeatedTicket } from '../rules/rule.js';
import type { Lane } from './lanes.js';
import type { Pace, Paced } from './pace.js';
import { invalidRuleResult, type RuleSet } from './rule-set.js';
import type { TicketTable } from './ticket-table.js';

/** Of a mode's queues, this many that were matched last keep their memory. */
const REMEMBERED_QUEUES = 256;

/** The tickets whose home is one lane. */
interface HomeQueue {
  readonly key: string;
  readonly rows: number[];
  readonly shown: RuleQueue & { readonly tickets: Ticket[] };
  readonly seated: SeatedTicket[];
}

/** Names the queue of a ticket's favourite pools and region. */
function queueKeyOf(ruleSet: RuleSet, ticket: Ticket, waited: number): string {
  const regions = ruleSet.regionsOf(ticket, waited);
  return JSON.stringify([
    ...ruleSet.poolRules.map((rule) => rule.pools(ticket, waited)[0]),
    regions?.[0],
  ]);
}

// Another strategy may have left a memory of its own before a deploy.
function memoriesIn({ memory }: SearchView): Map<string, Json> {
  return new Map(
    Array.isArray(memory) && memory.every(Array.isArray) ? (memory as [string, Json][]) : [],
  );
}

/** For `explain`: gives a ticket's budget by its wait, judging its queue by some of the view's tickets. */
export function budgetReader(
  ruleSet: RuleSet,
  view: SearchView,
  sample: readonly Ticket[],
): (ticket: Ticket) => (waitedMs: number) => number {
  const { now, mode } = view;
  const keyOf = (ticket: Ticket): string => queueKeyOf(ruleSet, ticket, waitedMs(ticket, now));
  const ordered = sample.toSorted((a, b) => waitedMs(b, now) - waitedMs(a, now));
  const keys = ordered.map(keyOf);
  const memories = memoriesIn(view);
  return (ticket) => {
    const key = keyOf(ticket);
    const own = ordered.filter((_other, at) => keys[at] === key);
    const budgetOf = ruleSet.budgetRule!.budget({
      now,
      mode,
      tickets: own.length > 0 ? own : [ticket],
      memory: memories.get(key),
    });
    return (waited) => budgetOf(ticket, waited);
  };
}

/** Asks the rule that gives budgets about each queue, and gathers what it learns into the search's memory. */
export class Budgets {
  private readonly queues = new Map<Lane | undefined, HomeQueue>();
  /** By queue, the one that was matched last at the end. */
  private readonly memories: Map<string, Json>;

  constructor(private readonly table: TicketTable) {
    this.memories = memoriesIn(table.view);
  }

  /** Fills in the table's `budget`. */
  *read(pace: Pace): Paced {
    const { table } = this;
    const rule = table.ruleSet.budgetRule!;
    const budget = (table.budget = new Float64Array(table.tickets.length));
    yield* pace.over(table.waiting, 4, (from, to) => {
      for (let row = from; row < to; row++) {
        const queue = this.queues.get(table.homeOf[row]) ?? this.open(row);
        queue.rows.push(row);
        queue.shown.tickets.push(table.tickets[row]!);
      }
    });
    for (const { rows, shown } of this.queues.values()) {
      const budgetOf = rule.budget(shown);
      pace.steps += 50 + 2 * rows.length;
      yield* pace.over(rows.length, 4, (from, to) => {
        for (let at = from; at < to; at++) {
          const row = rows[at]!;
          const amount = (budget[row] = budgetOf(table.tickets[row]!, table.waited[row]!));
          if (!(amount >= 0 && amount < Infinity))
            throw invalidRuleResult(rule, 'budget', amount, 'a finite number from 0 up');
        }
      });
    }
  }

  noteSeated(members: readonly number[], cost: number): void {
    const { tickets, homeOf, rivals } = this.table;
    // Players who meet each other over and over could otherwise teach the rule that nobody has to wait.
    if (rivals?.isRematch(members)) return;
    for (const row of members)
      this.queues.get(homeOf[row])!.seated.push({ ticket: tickets[row]!, cost });
  }

  /** The search's next memory, or `undefined` if that is unchanged. */
  learn(): Json | undefined {
    const { memories } = this;
    const rule = this.table.ruleSet.budgetRule!;
    const matched = [...this.queues.values()].filter(({ seated }) => seated.length > 0);
    if (!rule.learn || matched.length === 0) return undefined;
    for (const { key, shown, seated } of matched) {
      memories.delete(key);
      memories.set(key, rule.learn(shown, seated));
    }
    return [...memories].slice(-REMEMBERED_QUEUES);
  }

  private open(row: number): HomeQueue {
    const { ruleSet, tickets, waited, homeOf, view } = this.table;
    const key = queueKeyOf(ruleSet, tickets[row]!, waited[row]!);
    const shown = { now: view.now, mode: view.mode, tickets: [], memory: this.memories.get(key) };
    const queue = { key, rows: [], shown, seated: [] };
    this.queues.set(homeOf[row], queue);
    return queue;
  }
}
