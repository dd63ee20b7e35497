import { waitedMs, type SearchView, type Ticket } from '@lobby-sdk/core';
import { ticketRegionsRule } from '../rules/defaults.js';
import type { PoolKey, Rule, TicketTest } from '../rules/rule.js';
import { budgetReader } from './budgets.js';
import { entriesIn } from './entries.js';
import type { RuleSet } from './rule-set.js';

// An explanation cannot pause, so a longer queue is sampled evenly and the counts are scaled.
const MAX_TICKETS_READ = 2000;
// Tickets with long lists take longer to read, so the sample holds fewer of them.
const MAX_ENTRIES_READ = 30_000;
// A ticket with no more entries than this is an ordinary one, and is counted only as a ticket.
const ORDINARY_ENTRIES = 48;

/** What one rule says of one ticket. */
export interface RuleLimits {
  /** `undefined` where the ticket is so patient that it overrides the other's window too. */
  readonly window: number | undefined;
  readonly pools: readonly PoolKey[] | undefined;
  readonly regions: readonly string[] | undefined;
  readonly accepts: TicketTest | undefined;
}

/** What the rules say of the tickets in a view, read once for all who ask about that view. */
export interface Sample {
  readonly tickets: readonly Ticket[];
  /** How many waiting tickets each stands for. */
  readonly scale: number;
  readonly ratings: readonly number[];
  readonly sizes: readonly number[];
  /** By rule, then by ticket. */
  readonly limits: readonly (readonly RuleLimits[])[];
  /** By rule, whether it limits any of them. */
  readonly binds: readonly boolean[];
  /** A ticket's budget by its wait, if a rule gives budgets. */
  readonly budgetOf: ReturnType<typeof budgetReader> | undefined;
}

export function sampleOf(ruleSet: RuleSet, view: SearchView): Sample {
  const tickets = evenSample(ruleSet, view.tickets);
  const scale = tickets.length === 0 ? 1 : view.tickets.length / tickets.length;
  const limits = ruleSet.rules.map((rule) =>
    tickets.map((ticket) => limitsOf(ruleSet, rule, ticket, waitedMs(ticket, view.now))),
  );
  return {
    tickets,
    scale,
    ratings: tickets.map((ticket) => ruleSet.ratingOf(ticket)),
    sizes: tickets.map((ticket) => ticket.players.length),
    limits,
    binds: limits.map((each) => each.some(isBinding)),
    budgetOf: ruleSet.budgetRule && budgetReader(ruleSet, view, tickets),
  };
}

function evenSample(ruleSet: RuleSet, queue: readonly Ticket[]): Ticket[] {
  const length = Math.min(queue.length, MAX_TICKETS_READ);
  const tickets: Ticket[] = [];
  let entries = 0;
  // A stride near the golden ratio spreads the sample over the queue wherever it has to stop. One
  // that shares no factor with the length reaches every place.
  let stride = Math.ceil(length * 0.618);
  while (commonFactor(stride, length) > 1) stride++;
  for (let read = 0; read < length && entries < MAX_ENTRIES_READ; read++) {
    const ticket = queue[Math.floor((((read * stride) % length) * queue.length) / length)]!;
    tickets.push(ticket);
    entries += Math.max(0, weightOf(ruleSet, ticket) - ORDINARY_ENTRIES);
  }
  return tickets;
}

const commonFactor = (a: number, b: number): number => (b === 0 ? a : commonFactor(b, a % b));

function weightOf(ruleSet: RuleSet, ticket: Ticket): number {
  const { players } = ticket;
  const pings = ruleSet.regionRule ? Object.keys(players[0]!.pings ?? {}).length : 0;
  return entriesIn(ticket) + players.length * (1 + pings);
}

export function limitsOf(ruleSet: RuleSet, rule: Rule, ticket: Ticket, waited: number): RuleLimits {
  const isForcing = rule.patienceMs !== undefined && waited >= ruleSet.patienceMs;
  const located = rule === ruleSet.regionRule ? ruleSet.regionsOf(ticket, waited) : undefined;
  return {
    window: isForcing ? undefined : (rule.window?.(ticket, waited) ?? Infinity),
    pools: rule.pools?.(ticket, waited),
    regions: rule === ticketRegionsRule ? ticket.regions : located,
    accepts: rule.accepts?.(ticket, waited),
  };
}

export function isBinding({ window, pools, regions, accepts }: RuleLimits): boolean {
  return window !== Infinity || (pools ?? regions ?? accepts) !== undefined;
}
