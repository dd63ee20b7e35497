import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ModeShape, Player, Strategy, Ticket } from '@lobby-sdk/core';
import { seededRandom } from '@lobby-sdk/core/internal';

const NOW = 1_000_000;
const ROLES = ['tank', 'damage', 'support'];

/** Fails the suite, saying what the strategy did, unless `promise` holds. */
export function demand(promise: unknown, otherwise: string): asserts promise {
  if (!promise) throw new Error(otherwise);
}

/** Calls a strategy's method twice, as the lobby may after a conflict, and returns the answer. */
export function repeatably<Answer>(method: string, call: () => Answer): Answer {
  const answer = call();
  demand(!(answer instanceof Promise), `${method} returned a promise, but must be synchronous`);
  demand(isDeepStrictEqual(answer, call()), `${method} gave two answers to the same input`);
  return answer;
}

/** The players in some tickets. */
export function playersIn(tickets: readonly Ticket[]): Player[] {
  return tickets.flatMap((ticket) => ticket.players);
}

/** Makes a value read-only throughout, so that a strategy that changes its input throws. */
export function frozen<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** One round's seeded source of tickets that the strategy accepts. */
export class Scene {
  readonly now = NOW;
  readonly random: () => number;
  private made = 0;
  private readonly ratingRange: number;
  private readonly longestWaitMs: number;

  constructor(
    private readonly strategy: Strategy,
    readonly mode: ModeShape,
    seed: string,
    private readonly enrich: (player: Player, random: () => number) => Player = (player) => player,
  ) {
    frozen(mode);
    this.random = seededRandom(createHash('sha256').update(seed).digest().readUInt32LE());
    this.ratingRange = this.pick([0, 80, 400, 2000]);
    this.longestWaitMs = this.pick([0, 10_000, 70_000, 200_000]);
  }

  below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  /** Up to `count` tickets, longest wait first. */
  tickets(count: number): Ticket[] {
    const refusal = (ticket: Ticket) => {
      const reason = repeatably('refuse', () => this.strategy.refuse?.(ticket, this.mode));
      const valid = reason === undefined || (typeof reason === 'string' && reason !== '');
      demand(valid, 'refuse must return a reason or undefined');
      return reason;
    };
    const startOf = (ticket: Ticket) => ticket.enqueuedAt - (ticket.priority ?? 0);
    return Array.from({ length: count }, () => this.ticket())
      .filter((ticket) => refusal(ticket) === undefined)
      .sort((a, b) => startOf(a) - startOf(b));
  }

  private ticket(): Ticket {
    const { name, teams, capacity } = this.mode;
    const largest = Math.min(Math.max(...(teams ?? [capacity])), capacity - 1);
    const size = this.random() < 0.75 ? 1 : 1 + this.below(largest);
    return frozen({
      id: `ticket-${this.made}`,
      players: Array.from({ length: size }, () => this.enrich(this.player(), this.random)),
      modes: [name],
      enqueuedAt: NOW - this.below(this.longestWaitMs),
      expiresAt: NOW + 600_000,
      ...(this.random() < 0.1 && { priority: 5000 }),
      ...(this.random() < 0.05 && { regions: [this.pick(['eu', 'us'])] }),
    });
  }

  private player(): Player {
    // The first few ids are awkward ones, because a strategy must accept any string as an id.
    const id = ['__proto__', '', 'constructor'][this.made] ?? `player-${this.made}`;
    this.made++;
    return {
      id,
      ...(this.random() < 0.95 && { rating: 1450 + this.below(this.ratingRange) }),
      ...(this.random() < 0.4 && { roles: [this.pick(ROLES)] }),
      ...(this.random() < 0.1 && { avoid: [`player-${this.below(this.made + 5)}`] }),
      ...(this.random() < 0.1 && { prefer: [`player-${this.below(this.made + 5)}`] }),
      ...(this.random() < 0.05 && { crossPlay: false }),
      platform: this.pick(['pc', 'pc', 'console']),
      pings: { eu: 10 + this.below(70), us: 30 + this.below(120) },
    };
  }
}
