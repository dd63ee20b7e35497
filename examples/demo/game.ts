import { randomInt } from 'node:crypto';
import { Refusal, type Match, type MatchReport } from 'lobby-sdk';
import type { DraftResult, VetoResult } from 'lobby-sdk/stages';
import { BEATS, MOVES, pointsFor, ROUNDS, type GameView, type Move } from './rules.js';

const ROUND_MS = 20_000;

export interface GameListener {
  onChange(view: GameView): void;
  onEnd(report: MatchReport): void;
}

/** One match of Skirmish. The server decides everything; a client only names its move. */
export class Game {
  view: GameView;
  private readonly teams: string[][];
  private readonly moves = new Map<string, Move>();
  private readonly stats: Record<string, { score: number }> = {};
  private timer: NodeJS.Timeout | undefined;

  constructor(
    match: Match,
    private readonly listener: GameListener,
  ) {
    const { veto, draft } = match.stages as { veto: VetoResult; draft: DraftResult };
    this.teams = match.teams.map((team) => team.map(({ id }) => id));
    for (const id of this.teams.flat()) this.stats[id] = { score: 0 };
    const setting = { matchId: match.id, arena: veto.choice, heroes: draft.picks };
    this.view = { ...setting, round: 0, deadline: 0, scores: [0, 0], moved: [], lastRound: {} };
    this.startRound();
  }

  play(playerId: string, move: unknown): void {
    if (!MOVES.includes(move as Move)) {
      throw new Refusal(`choose one of ${MOVES.join(', ')}.`, { code: 'INVALID_ARGUMENT' });
    }
    this.moves.set(playerId, move as Move);
    if (this.moves.size === this.teams.flat().length) this.endRound();
    else this.show({ moved: [...this.moves.keys()] });
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private startRound(): void {
    this.moves.clear();
    this.timer = setTimeout(() => this.endRound(), ROUND_MS);
    this.show({ round: this.view.round + 1, deadline: Date.now() + ROUND_MS, moved: [] });
  }

  private endRound(): void {
    this.stop();
    const { heroes, arena } = this.view;
    const scores = [...this.view.scores];
    const lastRound: GameView['lastRound'] = {};
    for (const id of this.teams.flat()) {
      if (!this.moves.has(id)) this.moves.set(id, MOVES[randomInt(MOVES.length)]!);
    }
    for (const [side, team] of this.teams.entries()) {
      for (const id of team) {
        const move = this.moves.get(id)!;
        const beaten = this.teams[1 - side]!.filter((foe) => this.moves.get(foe) === BEATS[move]);
        const points = beaten.length * pointsFor(move, heroes[id]!, arena);
        lastRound[id] = { move, points };
        scores[side]! += points;
        this.stats[id]!.score += points;
      }
    }
    this.view = { ...this.view, scores, lastRound };
    if (this.view.round < ROUNDS) this.startRound();
    else this.listener.onEnd({ scores, playerStats: this.stats });
  }

  private show(changes: Partial<GameView>): void {
    this.view = { ...this.view, ...changes };
    this.listener.onChange(this.view);
  }
}
