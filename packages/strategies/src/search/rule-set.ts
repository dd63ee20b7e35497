import { LobbyError, type ModeShape, type Ticket } from '@lobby-sdk/core';
import { inBoth, quote } from '@lobby-sdk/core/internal';
import type { Rule } from '../rules/rule.js';
import { pricesOf, type Prices } from '../teams/quality.js';
import { RoleLayout } from '../teams/role-layout.js';
import { Seating } from '../teams/seating.js';

// Trying out one group takes time that grows with the square of its size, and cannot pause.
const MAX_CAPACITY = 1000;
const TIMED_PARTS = ['pools', 'window', 'regions', 'accepts', 'allows', 'cost'] as const;

type RuleWith<Part extends keyof Rule> = Rule & Required<Pick<Rule, Part>>;

/** A strategy's rules, sorted by the part they play. */
export class RuleSet {
  readonly ratingRule: RuleWith<'rating'>;
  readonly regionRule: RuleWith<'regions'> | undefined;
  readonly roleRule: RuleWith<'roles'> | undefined;
  readonly poolRules: RuleWith<'pools'>[];
  readonly windowRules: RuleWith<'window'>[];
  readonly acceptRules: RuleWith<'accepts'>[];
  readonly teammateRules: RuleWith<'teammates'>[];
  /** The rules that look at whole matches. */
  readonly matchRules: Rule[];
  readonly prices: Prices;
  readonly maxSpread: number;
  /** The wait after which a ticket may force a match. */
  readonly patienceMs: number;
  /** Whether every rule says when time will next change its answers. */
  readonly predictable: boolean;
  private readonly relaxingRules: RuleWith<'relaxesAfterMs'>[];
  private readonly layout: RoleLayout | undefined;

  constructor(readonly rules: readonly Rule[]) {
    const having = <Part extends keyof Rule>(part: Part) =>
      rules.filter((rule): rule is RuleWith<Part> => rule[part] !== undefined);
    this.ratingRule = having('rating')[0]!;
    this.regionRule = having('regions')[0];
    this.roleRule = having('roles')[0];
    this.poolRules = having('pools');
    this.windowRules = having('window');
    this.acceptRules = having('accepts');
    this.teammateRules = having('teammates');
    this.relaxingRules = having('relaxesAfterMs');
    this.matchRules = rules.filter((rule) => rule.allows ?? rule.cost);
    this.prices = pricesOf(Object.assign({}, ...rules.map((rule) => rule.weights)));
    this.maxSpread = Math.min(...having('maxSpread').map((rule) => rule.maxSpread));
    const patience = having('patienceMs').map((rule) => rule.patienceMs);
    this.patienceMs = patience.length > 0 ? Math.max(...patience) : Infinity;
    this.predictable = rules.every(
      (rule) => rule.relaxesAfterMs ?? TIMED_PARTS.every((part) => !rule[part]),
    );
    this.layout = this.roleRule && new RoleLayout(this.roleRule.roles);
  }

  /** The roles to fill. A party that plays itself comes without teams, and picks its own. */
  rolesIn(mode: ModeShape): RoleLayout | undefined {
    return mode.teams || this.layout?.teamSize === mode.capacity ? this.layout : undefined;
  }

  check(mode: ModeShape): void {
    if (mode.capacity > MAX_CAPACITY) {
      throw new LobbyError(
        'INVALID_OPTION',
        `Mode ${quote(mode.name)} seats ${mode.capacity}, and a searching strategy makes matches of at most ${MAX_CAPACITY}. Lower its capacity, or use priorityFirst().`,
      );
    }
    const seats = this.layout?.teamSize;
    const misfit = (mode.teams ?? [mode.capacity]).find((size) => size !== seats);
    if (seats !== undefined && misfit !== undefined) {
      throw new LobbyError(
        'INVALID_OPTION',
        `The roles add up to ${seats} players, but mode ${quote(mode.name)} has ${mode.teams ? 'a team' : 'no teams and a capacity'} of ${misfit}. Give the roles of one team.`,
      );
    }
    for (const rule of this.rules) rule.check?.(mode);
  }

  refuse(ticket: Ticket, mode: ModeShape): string | undefined {
    for (const rule of this.rules) {
      const reason = rule.refuse?.(ticket, mode);
      if (reason !== undefined) return reason;
    }
    const roles = this.rolesIn(mode);
    const { players } = ticket;
    if (!roles || players.length > roles.teamSize) return undefined;
    const unfit = players.find((player) => roles.maskOf(player) === 0);
    if (unfit) return `${quote(unfit.id)} plays none of ${roles.names.map(quote).join(', ')}`;
    if (players.length === 1 || this.fitOneTeam(roles, ticket)) return undefined;
    return "the party's roles do not fit one team, so a member must offer another role";
  }

  ratingOf(ticket: Ticket): number {
    const rating = this.ratingRule.rating(ticket);
    if (!Number.isFinite(rating))
      throw invalidRuleResult(this.ratingRule, 'rating', rating, 'a finite number');
    return rating;
  }

  /** The regions that a rule offers a ticket, less any that the ticket has ruled out. */
  regionsOf(ticket: Ticket, waitedMs: number): readonly string[] {
    const offered = this.regionRule!.regions(ticket, waitedMs);
    const { regions } = ticket;
    if (!Array.isArray(offered))
      throw invalidRuleResult(this.regionRule!, 'regions', offered, 'an array');
    return regions ? inBoth<string>(offered, regions) : offered;
  }

  windowOf(rule: RuleWith<'window'>, ticket: Ticket, waitedMs: number): number {
    const window = rule.window(ticket, waitedMs);
    if (!(window >= 0)) throw invalidRuleResult(rule, 'window', window, 'a number from 0 up');
    return window;
  }

  /** The next wait at which any rule treats the ticket differently. */
  relaxesAfterMs(ticket: Ticket, waitedMs: number): number {
    let soonest = this.patienceMs > waitedMs ? this.patienceMs : Infinity;
    for (const rule of this.relaxingRules) {
      const afterMs = rule.relaxesAfterMs(ticket, waitedMs);
      if (afterMs > waitedMs && afterMs < soonest) soonest = afterMs;
    }
    return soonest;
  }

  private fitOneTeam(roles: RoleLayout, { players }: Ticket): boolean {
    const masks = players.map((player) => roles.maskOf(player));
    return new Seating([roles.teamSize], roles).add(masks.length, 0, masks, 0);
  }
}

/** The error for a rule that returned something the searcher cannot use. */
export function invalidRuleResult(
  rule: { name: string },
  part: string,
  answer: unknown,
  expected: string,
): LobbyError {
  return new LobbyError(
    'INVALID_RULE',
    `Rule ${quote(rule.name)} returned ${quote(String(answer))} from ${part}(). Return ${expected}.`,
  );
}
