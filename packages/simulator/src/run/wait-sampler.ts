import { ascending, sum } from 'd3-array';
import type { Lobby } from 'lobby-sdk';
import type { SimulationResult } from './result.js';
import { shareOf } from './summary.js';
import type { Timeline } from './timeline.js';

const SAMPLED_TICKETS = 500;
const EVERY_MS = 10_000;
const MAX_SAMPLES_PER_TICKET = 30;
const NO_RULE = 'too few players or rooms';
const NO_GOOD_MATCH = 'no match good enough yet';

/** Asks the lobby why a sample of tickets still wait. Asking for all would cost more than the run. */
export class WaitSampler {
  private readonly countByRule = new Map<string, number>();
  private readonly stride: number;

  constructor(
    private readonly lobby: Lobby,
    private readonly timeline: Timeline,
    tickets: number,
  ) {
    this.stride = Math.ceil(tickets / SAMPLED_TICKETS);
  }

  follow(index: number, waitingId: () => string | undefined, asked = 0): void {
    if (index % this.stride !== 0 || asked === MAX_SAMPLES_PER_TICKET) return;
    this.timeline.clock.schedule(EVERY_MS, () => {
      const playerId = waitingId();
      if (playerId === undefined) return;
      this.timeline.track(this.ask(playerId));
      this.follow(index, waitingId, asked + 1);
    });
  }

  findings(): SimulationResult['heldBackBy'] {
    const total = sum(this.countByRule.values());
    return [...this.countByRule]
      .sort((a, b) => b[1] - a[1] || ascending(a[0], b[0]))
      .map(([rule, count]) => ({ rule, share: shareOf(count, total) }));
  }

  private async ask(playerId: string): Promise<void> {
    const explanation = await this.lobby.explain(playerId);
    if (!explanation) return;
    // bestMatch can hold out for fairer teams without excluding anyone, and then players are not what is missing.
    const { limitingRule, waitingFor } = explanation;
    const rule = limitingRule ?? (waitingFor === 'match' ? NO_GOOD_MATCH : NO_RULE);
    this.countByRule.set(rule, (this.countByRule.get(rule) ?? 0) + 1);
  }
}
