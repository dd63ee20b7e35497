import { LobbyError, type Lobby, type Match, type Player, type RemovalReason } from 'lobby-sdk';
import type { StageTurn } from '../config/config.js';
import type { Config } from '../config/schema.js';
import type { Arrival } from '../population/arrival.js';
import type { Dice } from '../population/dice.js';
import type { Account, Accounts } from './accounts.js';
import type { Census, Fate } from './census.js';
import type { Games } from './games.js';
import type { Timeline } from './timeline.js';

const RESPONSE_MS = 2000;
/** These mean that the configuration is wrong, not that one ticket is unwelcome. */
const MISTAKES = ['INVALID_ARGUMENT', 'MODE_REQUIRED', 'UNKNOWN_MODE', 'PLUGIN_FAILED'];

// Calls of one instant share a commit, in which an earlier one may overtake a later.
const ignoring =
  (code: string) =>
  (error: LobbyError): void => {
    if (error.code !== code) throw error;
  };
const [unlessMatched, unlessOver] = [ignoring('MATCH_IN_PROGRESS'), ignoring('NOT_IN_STAGE')];

/** One arrival, from the queue to the end of its match. */
interface Visit {
  readonly arrival: Arrival;
  readonly players: readonly Player[];
  readonly accounts: readonly Account[];
  /** When its match formed, while that match stands. */
  formedAt: number | undefined;
  fate: Fate | undefined;
  stopWaiting: (() => void) | undefined;
}

/** What a crowd acts on and reports to. */
export interface Scene {
  readonly lobby: Lobby;
  readonly config: Config;
  readonly timeline: Timeline;
  readonly accounts: Accounts;
  readonly games: Games;
  readonly census: Census;
  readonly dice: Dice;
  readonly onRefusal: (error: LobbyError) => void;
}

/** Acts for the players and their game servers, through the lobby's public calls and events alone. */
export class Crowd {
  /** By the id that the lobby knows each player by. */
  private readonly visits = new Map<string, Visit>();
  /** By match id: the stage that its players have been asked about. */
  private readonly stages = new Map<string, string>();
  /** By match id. `hasGrown` once anyone has entered it. */
  private readonly running = new Map<string, { hasGrown: boolean; cancel(): void }>();
  /** The names of stages that are no ready checks. */
  private readonly otherStages = new Set<string>();
  private aliases = 0;

  constructor(private readonly scene: Scene) {
    const { lobby } = scene;
    lobby.on('stage:changed', ({ matchId, stage, playerIds }) =>
      this.staged(matchId, stage, playerIds),
    );
    lobby.on('match:started', (match) => this.started(match));
    lobby.on('match:cancelled', (match) => this.cancelled(match));
    lobby.on('player:entered', ({ playerId, matchId }) => {
      this.running.get(matchId)!.hasGrown = true;
      this.end(this.visits.get(playerId)!, 'matched');
    });
    lobby.on('ticket:removed', ({ players, reason }) => this.removed(players, reason));
  }

  get isEmpty(): boolean {
    return this.visits.size === 0;
  }

  /** @returns A function that gives an id to ask about, for as long as the ticket waits. */
  arrive(arrival: Arrival, mode: string | undefined): () => string | undefined {
    const { lobby, timeline } = this.scene;
    const accounts = arrival.people.map((person) => this.scene.accounts.of(person));
    const players: Player[] = [];
    const visit: Visit = {
      arrival,
      players,
      accounts,
      formedAt: undefined,
      fate: undefined,
      stopWaiting: undefined,
    };
    for (const account of accounts) {
      const { person } = account;
      let { id } = person;
      // Their last visit is not over. Dropping or delaying this one would change the arrivals.
      while (this.visits.has(id)) id = `${person.id.slice(0, 200)}#${++this.aliases}`;
      const { rating, deviation } = account.rating;
      players.push({ id, rating, deviation, pings: person.pings, roles: person.roles });
      this.visits.set(id, visit);
    }
    this.waitPatiently(visit);
    timeline.track(
      lobby
        .enqueue(
          players.length === 1 ? players[0]! : players,
          mode === undefined ? undefined : { mode },
        )
        .catch((error: unknown) => {
          if (!(error instanceof LobbyError) || MISTAKES.includes(error.code)) throw error;
          this.scene.onRefusal(error);
          this.end(visit, 'refused');
          this.forget(players);
        }),
    );
    return () => (visit.fate ? undefined : players[0]!.id);
  }

  /** Counts whoever still waits as expired. */
  disperse(): void {
    for (const visit of this.visits.values()) this.end(visit, 'expired');
  }

  private waitPatiently(visit: Visit): void {
    const { lobby, timeline } = this.scene;
    const { at, patienceMs } = visit.arrival;
    if (patienceMs === Infinity) return;
    visit.stopWaiting = timeline.at(at + patienceMs, () =>
      timeline.track(lobby.leave(visit.players[0]!.id).catch(unlessMatched)),
    );
  }

  private staged(matchId: string, stage: string, playerIds: readonly string[]): void {
    if (this.stages.get(matchId) === stage) return;
    this.stages.set(matchId, stage);
    const { timeline, dice, config } = this.scene;
    const now = timeline.clock.now();
    for (const playerId of playerIds) {
      const visit = this.visits.get(playerId)!;
      visit.formedAt ??= now;
      visit.stopWaiting?.();
      const turn = { stage, playerId, declines: dice.uniform() < config.population.declineRate! };
      timeline.at(now + Math.round(RESPONSE_MS * (0.5 + dice.uniform())), () => {
        if (this.stages.get(matchId) === stage) timeline.track(this.respond(turn));
      });
    }
  }

  private async respond(turn: StageTurn): Promise<void> {
    const { lobby, config } = this.scene;
    if (config.respond) {
      const action = config.respond(turn);
      return action && lobby.act(turn.playerId, action).catch(unlessOver);
    }
    // A ready check may have any name, so it is known by taking these answers.
    if (this.otherStages.has(turn.stage)) return;
    await lobby
      .act(turn.playerId, { type: turn.declines ? 'decline' : 'accept' })
      .catch((error: LobbyError) => {
        if (error.code !== 'NOT_IN_STAGE') this.otherStages.add(turn.stage);
      });
  }

  private started(match: Match): void {
    const { timeline, config } = this.scene;
    this.stages.delete(match.id);
    for (const { id } of match.players) this.end(this.visits.get(id)!, 'matched');
    const cancel = timeline.at(timeline.clock.now() + config.population.matchMs, () =>
      timeline.track(this.finish(match)),
    );
    this.running.set(match.id, { hasGrown: false, cancel });
  }

  private async finish(begun: Match): Promise<void> {
    const { lobby, games } = this.scene;
    const match = this.running.get(begun.id)!.hasGrown ? (await lobby.getMatch(begun.id))! : begun;
    const ranks = games.play(match, ({ id }) => {
      const { accounts, players } = this.visits.get(id)!;
      return accounts[players.findIndex((player) => player.id === id)]!;
    });
    await lobby.finish(match.id, match.teams.length > 1 ? { ranks } : undefined);
    this.running.delete(match.id);
    this.forget(match.players);
  }

  private cancelled({ id, players, reason }: Match): void {
    this.stages.delete(id);
    if (this.running.has(id)) {
      const message = `the lobby cancelled a running match (${reason}). Keep population.matchMs below matchTtlMs, and leave out plugins that wait for a game server.`;
      this.running.get(id)!.cancel();
      return this.scene.timeline.fail(new LobbyError('SIMULATION_FAILED', message));
    }
    for (const visit of new Set(players.map((player) => this.visits.get(player.id)!))) {
      visit.formedAt = undefined;
      visit.stopWaiting?.();
      this.waitPatiently(visit);
    }
  }

  private removed(players: readonly Player[], reason: RemovalReason): void {
    const fate = reason === 'left' ? 'gaveUp' : reason === 'expired' ? 'expired' : 'declined';
    this.end(this.visits.get(players[0]!.id)!, fate);
    this.forget(players);
  }

  private end(visit: Visit, fate: Fate): void {
    if (visit.fate) return;
    visit.fate = fate;
    visit.stopWaiting?.();
    const { timeline, census } = this.scene;
    const waitMs = (visit.formedAt ?? timeline.clock.now()) - visit.arrival.at;
    for (const { rating } of visit.players) census.add(visit.arrival, rating!, fate, waitMs);
  }

  private forget(players: readonly Player[]): void {
    for (const { id } of players) this.visits.delete(id);
  }
}
