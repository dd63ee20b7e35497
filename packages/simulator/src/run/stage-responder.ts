import type { Lobby, LobbyError } from 'lobby-sdk';
import type { StageTurn } from '../config/config.js';
import type { Config } from '../config/schema.js';
import type { RandomStream } from '../population/random-stream.js';
import type { Timeline } from './timeline.js';

const RESPONSE_MS = 2000;

/** One player's part in the stage under way. */
interface Turn extends Omit<StageTurn, 'view'> {
  isThinking: boolean;
}

/** Acts for the players in a match's stages. */
export class StageResponder {
  /** By match id. */
  private readonly rounds = new Map<string, { stage: string; turns: Turn[] }>();
  /** The names of stages that are no ready checks. */
  private readonly otherStages = new Set<string>();

  constructor(
    private readonly lobby: Lobby,
    private readonly config: Config,
    private readonly timeline: Timeline,
    private readonly rng: RandomStream,
    private readonly note: (topic: string, note: string) => void,
  ) {
    lobby.on('stage:changed', ({ matchId, stage, playerIds }) =>
      this.changed(matchId, stage, playerIds),
    );
    lobby.on('match:started', ({ id }) => this.rounds.delete(id));
    lobby.on('match:cancelled', ({ id }) => this.rounds.delete(id));
  }

  private changed(matchId: string, stage: string, playerIds: readonly string[]): void {
    const { timeline, rng, config, rounds } = this;
    if (rounds.get(matchId)?.stage !== stage) {
      const turns = playerIds.map((playerId) => {
        const declines = rng.uniform() < config.population.declineRate!;
        return { stage, playerId, declines, isThinking: false };
      });
      rounds.set(matchId, { stage, turns });
    } else if (!config.respond) return;

    const round = rounds.get(matchId)!;
    for (const turn of round.turns.filter(({ isThinking }) => !isThinking)) {
      turn.isThinking = true;
      timeline.at(timeline.clock.now() + Math.round(RESPONSE_MS * (0.5 + rng.uniform())), () => {
        turn.isThinking = false;
        if (rounds.get(matchId) !== round) return;
        timeline.track(config.respond ? this.ask(turn) : this.answerReadyCheck(turn));
      });
    }
  }

  private async ask({ stage, playerId, declines }: Turn): Promise<void> {
    const shown = (await this.lobby.locate(playerId))?.stage;
    if (shown?.name !== stage) return;
    const action = this.config.respond!({ stage, playerId, declines, view: shown.view });
    if (!action) return;
    await this.lobby.act(playerId, action).catch(({ code, message }: LobbyError) => {
      // Calls made at the same instant share a commit, and an earlier one may have ended the stage.
      if (code !== 'NOT_IN_STAGE')
        this.note(code, `refuses an action from "respond" in the stage "${stage}". ${message}`);
    });
  }

  // A ready check may have any name, so every stage is sent an accept or a decline. One that
  // rejects the action is not a ready check, and is left alone from then on.
  private async answerReadyCheck({ stage, playerId, declines }: Turn): Promise<void> {
    if (this.otherStages.has(stage)) return;
    await this.lobby
      .act(playerId, { type: declines ? 'decline' : 'accept' })
      .catch(({ code }: LobbyError) => {
        if (code !== 'NOT_IN_STAGE') this.otherStages.add(stage);
      });
  }
}
