import type { PenaltyKind, PenaltyStep } from './conduct.js';
import { severityOf } from './options.js';

const isForPlay = ({ kind }: PenaltyStep): boolean => kind !== 'chat-restriction';

/**
 * The steps of a ladder that offences in play climb: all but its chat restrictions. A record stores
 * a position on the whole ladder, and this turns that into a count of rungs and back.
 */
export class Rungs {
  constructor(private readonly ladder: readonly PenaltyStep[]) {}

  upTo(ceiling: PenaltyKind): PenaltyStep[] {
    return this.ladder.filter(
      (step) => isForPlay(step) && severityOf(step.kind) <= severityOf(ceiling),
    );
  }

  climbedAt(position: number): number {
    return this.ladder.slice(0, position).filter(isForPlay).length;
  }

  positionOf(climbed: number): number {
    const positions = this.ladder.flatMap((step, at) => (isForPlay(step) ? at + 1 : []));
    return positions[climbed - 1] ?? 0;
  }
}
