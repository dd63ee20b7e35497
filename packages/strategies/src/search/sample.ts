import { waitedMs, type SearchView, type Ticket } from '@lobby-sdk/core';
import { regionsRule } from '../rules/defaults.js';
import type { PoolKey, Rule, TicketTest } from '../rules/rule.js';
import type { Rulebook } from './rulebook.js';

// An explanation cannot pause, so a longer queue is sampled evenly and the counts are scaled.
const MAX_TICKETS_READ = 2000;

/** What one rule says of one ticket. */
export interface Terms {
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
  readonly terms: readonly (readonly Terms[])[];
  /** By rule, whether it limits any of them. */
  readonly binds: readonly boolean[];
}

export function sampleOf(book: Rulebook, view: SearchView): Sample {
  const length = Math.min(view.tickets.length, MAX_TICKETS_READ);
  const scale = length === 0 ? 1 : view.tickets.length / length;
  const tickets: Ticket[] = [];
  for (let at = 0; at < length; at++) tickets.push(view.tickets[Math.floor(at * scale)]!);
  const terms = book.rules.map((rule) =>
    tickets.map((ticket) => termsOf(book, rule, ticket, waitedMs(ticket, view.now))),
  );
  return {
    tickets,
    scale,
    ratings: tickets.map((ticket) => book.ratingOf(ticket)),
    sizes: tickets.map((ticket) => ticket.players.length),
    terms,
    binds: terms.map((each) => each.some(isBinding)),
  };
}

export function termsOf(book: Rulebook, rule: Rule, ticket: Ticket, waited: number): Terms {
  const isForcing = rule.patienceMs !== undefined && waited >= book.patienceMs;
  const located = rule === book.locator ? book.regionsOf(ticket, waited) : undefined;
  return {
    window: isForcing ? undefined : (rule.window?.(ticket, waited) ?? Infinity),
    pools: rule.pools?.(ticket, waited),
    regions: rule === regionsRule ? ticket.regions : located,
    accepts: rule.accepts?.(ticket, waited),
  };
}

export function isBinding({ window, pools, regions, accepts }: Terms): boolean {
  return window !== Infinity || (pools ?? regions ?? accepts) !== undefined;
}
