import { waitedMs, type SearchView, type Ticket, type WaitReasons } from '@lobby-sdk/core';
import { regionsRule } from '../rules/defaults.js';
import type { PoolKey, Rule } from '../rules/rule.js';
import type { RoleLayout } from '../teams/role-layout.js';
import { ANY_TEAM, Seating } from '../teams/seating.js';
import type { Rulebook } from './rulebook.js';

// An explanation cannot pause, so a longer queue is sampled evenly and the counts are scaled.
const MAX_TICKETS_READ = 2000;

/** Says whether one rule lets another ticket, with its wait, share the match. */
type Barrier = (other: Ticket, waitedMs: number) => boolean;

/** Compares a ticket with the others that wait, rule by rule. */
export function explainWait(
  book: Rulebook,
  ticket: Ticket,
  { now, mode, tickets }: SearchView,
): WaitReasons {
  const waited = waitedMs(ticket, now);
  const barriers = book.rules.map((rule) => barrierOf(book, rule, ticket, waited));
  const excluded = book.rules.map(() => 0);
  const compatible: Ticket[] = [];
  const read = Math.min(tickets.length, MAX_TICKETS_READ);
  const scale = read === 0 ? 1 : tickets.length / read;
  for (let step = 0; step < read; step++) {
    const other = tickets[Math.floor(step * scale)]!;
    if (other.id === ticket.id) continue;
    let passes = true;
    barriers.forEach((admits, at) => {
      if (admits(other, waitedMs(other, now))) return;
      excluded[at]! += other.players.length;
      passes = false;
    });
    if (passes) compatible.push(other);
  }

  let players = compatible.reduce((sum, other) => sum + other.players.length, 0);
  const roles = book.rolesIn(mode);
  if (roles) {
    // While a role is missing, those who could only queue for a full one are of no use.
    const useful = seatsFilled(roles, mode.teams ?? [mode.capacity], ticket, compatible);
    if (useful < players && useful + ticket.players.length < mode.capacity) {
      excluded[book.rules.indexOf(book.caster!)]! += players - useful;
      players = useful / scale;
    }
  }

  const reasons: { -readonly [Key in keyof WaitReasons]: WaitReasons[Key] } = {
    compatible: Math.round(players * scale),
  };
  const windows = book.windowers.map((rule) => windowInForce(book, rule, ticket, waited));
  const window = Math.min(book.maxSpread, ...windows);
  if (window < Infinity) reasons.window = window;
  const most = Math.max(...excluded);
  if (most > 0) reasons.limitingRule = book.rules[excluded.indexOf(most)]!.name;
  const relaxesAfterMs = book.relaxesAfterMs(ticket, waited);
  if (relaxesAfterMs < Infinity) reasons.relaxesAt = now + relaxesAfterMs - waited;
  return Object.assign(reasons, ...book.rules.map((rule) => rule.describe?.(ticket, waited)));
}

function windowInForce(book: Rulebook, rule: Rule, ticket: Ticket, waited: number): number {
  const overridden = rule.patienceMs !== undefined && waited >= book.patienceMs;
  return overridden ? Infinity : (rule.window?.(ticket, waited) ?? Infinity);
}

function barrierOf(book: Rulebook, rule: Rule, ticket: Ticket, waited: number): Barrier {
  const rating = book.ratingOf(ticket);
  const window = windowInForce(book, rule, ticket, waited);
  const pools = rule.pools?.(ticket, waited);
  const regionsOf = (one: Ticket, oneWaited: number) => {
    if (rule === regionsRule) return one.regions;
    return rule === book.locator ? book.regionsOf(one, oneWaited) : undefined;
  };
  const regions = regionsOf(ticket, waited);
  const accepts = rule.accepts?.(ticket, waited);
  const overlap = (ours: readonly PoolKey[], theirs: readonly PoolKey[]) =>
    theirs.some((key) => ours.includes(key));

  return (other, otherWaited) => {
    if (rule.window || rule.maxSpread !== undefined) {
      const spread = Math.abs(book.ratingOf(other) - rating);
      const forced =
        rule.patienceMs !== undefined && Math.max(waited, otherWaited) >= book.patienceMs;
      const shared = forced
        ? Infinity
        : Math.min(window, windowInForce(book, rule, other, otherWaited));
      if (spread > Math.min(shared, rule.maxSpread ?? Infinity)) return false;
    }
    if (pools && !overlap(pools, rule.pools!(other, otherWaited))) return false;
    if (regions && !overlap(regions, regionsOf(other, otherWaited) ?? regions)) return false;
    if (accepts && !accepts(other)) return false;
    const theirs = rule.accepts?.(other, otherWaited);
    return !theirs || theirs(ticket);
  };
}

/** How many seats beside the ticket's the others' players could take, each in a role they play. */
function seatsFilled(
  roles: RoleLayout,
  teamSizes: readonly number[],
  ticket: Ticket,
  others: readonly Ticket[],
): number {
  const seating = new Seating(teamSizes, roles);
  const refused = new Set<number>();
  for (const { players } of [ticket, ...others]) {
    for (const player of players) {
      const mask = roles.maskOf(player);
      if (!refused.has(mask) && !seating.add(1, ANY_TEAM, [mask], 0)) refused.add(mask);
    }
  }
  return Math.max(0, seating.players - ticket.players.length);
}
