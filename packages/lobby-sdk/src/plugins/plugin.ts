import type {
  Clock,
  Command,
  Delivery,
  Job,
  Json,
  LobbyError,
  Match,
  ModeShape,
  Player,
  Room,
  RoomData,
  Store,
  StoreTiming,
  Table,
  Ticket,
  Transaction,
} from '@lobby-sdk/core';
import type { PluginEvents } from '../events/events.js';
import type { Lobby, TicketOptions } from '../lobby/lobby.js';
import type { Location } from '../tickets/locate.js';

/** Extends a lobby. Give every process the same plugins, at least those with `admit` or `setup`. */
export interface Plugin<Data = unknown> {
  /** Unique in the lobby, and the same in every release: pending outcomes are stored under it. */
  readonly name: string;
  /**
   * Runs before a new ticket is stored, but not when `join` is repeated. Throw a `Refusal` to turn it
   * away, return changes to enrich it, or return nothing. It has 10 seconds.
   */
  admit?(
    ticket: AdmittedTicket<Data>,
    context: AdmitContext,
  ): TicketChanges<Data> | void | Promise<TicketChanges<Data> | void>;
  /**
   * Says that `admit` needs no earlier plugin's changes. It then starts at once, side by side with
   * the others, and its changes still apply in the order listed.
   * @defaultValue false
   */
  readonly independent?: boolean;
  /**
   * Hears what became of a match or a player. It is stored with the change that caused it and runs
   * at least once, on one of the processes that have the plugin, again and again until it succeeds.
   * Outcomes run side by side, so they may arrive out of order.
   */
  onOutcome?(outcome: Outcome<Data>, context: OutcomeContext): unknown;
  /** Called once by `createLobby`, to give the plugin a part in the lobby's own commits. */
  setup?(context: PluginContext<Data>): PluginParts<Data> | void;
}

/** A copy of a ticket that is asking to be let in, with earlier plugins' changes. */
export type AdmittedTicket<Data = unknown> = Pick<
  Ticket<Data>,
  'players' | 'modes' | 'priority' | 'regions'
>;

/** What `admit` may change. Lists of players' changes follow the order of `ticket.players`. */
export interface TicketChanges<Data = unknown> {
  /** Fields to set on each player. An id cannot be changed. */
  players?: readonly (Partial<Player<Data>> | undefined)[];
  /** The same, but for each of `ticket.modes` in order, such as a rating for each mode. */
  byMode?: readonly (readonly (Partial<Player<Data>> | undefined)[] | undefined)[];
  /** Replaces the ticket's priority. */
  priority?: number;
  /** Replaces the ticket's regions. */
  regions?: readonly string[];
}

/** What `admit` is told besides the ticket. */
export interface AdmitContext {
  /** The lobby's name. */
  readonly lobby: string | undefined;
  /** The room that the ticket asks for by id or code, as it is now. */
  readonly room: Room | undefined;
  /**
   * Calls this plugin's `onOutcome` now for whatever is still pending about the ticket's players, so
   * that admission sees their last result. It costs one round trip to the store.
   */
  settleOutcomes(): Promise<void>;
}

/** Something that happened to a match, or that a player did to one. */
export interface Outcome<Data = unknown> {
  /** The same each time that this outcome is delivered. */
  id: string;
  /** `result` and `cancel` end a match; the others blame players. */
  type: 'result' | 'cancel' | 'dodge' | 'no-show' | 'abandon';
  /** When it happened, in epoch milliseconds. */
  at: number;
  /** The match as it was then. Ratings on its players are those they were matched with. */
  match: Match<Data>;
  /** The players to blame or, for `result` and `cancel`, everyone. */
  playerIds: string[];
}

/** What `onOutcome` is told besides the outcome. */
export interface OutcomeContext {
  /** Pass it to `tx.once` in each partition that the outcome changes, to change it exactly once. */
  readonly delivery: Delivery;
  /** Aborted after 30 seconds, or when another process takes over. */
  readonly signal: AbortSignal;
  /** What this lobby gave the plugin's `setup`, for a plugin that serves several lobbies. */
  readonly plugin: PluginContext | undefined;
}

/** What `setup` is given. Its functions work only once `createLobby` has returned. */
export interface PluginContext<Data = unknown> {
  /** The lobby's name. */
  readonly name: string | undefined;
  /** The lobby's public calls and events. */
  readonly lobby: Lobby<Data>;
  /** The lobby's modes. */
  readonly modes: readonly ModeShape[];
  /** The names of those whose running matches take players, by backfill or drop-in. */
  readonly openModes: readonly string[];
  /** The clock that was injected into the lobby, if any. */
  readonly clock: Clock | undefined;
  /** The lobby's store, in which a plugin may open partitions of its own. */
  readonly store: Store;
  /** The lobby's timeouts toward the store. */
  readonly storeTiming: StoreTiming | undefined;
  /** What a plugin may do to the lobby from inside a command, deadline, job callback or hook. */
  readonly commands: LobbyCommands<Data>;
  /** Runs a command in the lobby's partition, and resolves once it is committed. */
  run<Result>(command: Command<Result>): Promise<Result>;
  /** The lobby's time, in epoch milliseconds. In a command, use `tx.now`. */
  now(): number;
  /** Raises the `error` event on this process. */
  report(error: LobbyError): void;
  /**
   * Checks a ticket and takes it through every plugin's `admit`, but stores nothing. Pass the answer
   * to `commands.enqueue` or `commands.startMatch`.
   */
  admit(
    players: readonly Player<Data>[],
    options: Pick<TicketOptions, 'regions'> & { mode: string },
  ): Promise<ClearedTicket>;
  /** Like {@link AdmitContext.settleOutcomes}, for any players. Never call it from `onOutcome`. */
  settleOutcomes(playerIds: readonly string[]): Promise<void>;
  /**
   * Adds a value to this process's `lobby.metrics()`. Call it once the change that it describes is
   * committed, never in a command. `name` must start with the plugin's name and a colon.
   */
  measure(name: string, value: number, labels?: Readonly<Record<string, string>>): void;
}

/** A ticket that the `admit` hooks have let in, and that is yet to be stored. */
export interface ClearedTicket {
  /** Its players, with the hooks' changes. */
  readonly players: readonly Player[];
  /** Exists only in the type, so that a ticket that did not come from `admit` does not compile. */
  readonly '~admitted': true;
}

/** A match that a plugin puts together itself. */
export interface ArrangedMatch {
  /** Who plays, all cleared for the same mode. */
  tickets: readonly ClearedTicket[];
  /** Their ids by team. In a mode without teams, one list for each player, which sets their order. */
  teams: readonly (readonly string[])[];
  /** Where it should be hosted. */
  region?: string;
  /** Who plays what, by player id. */
  roles?: Readonly<Record<string, string>>;
  /** A permanent room to play in, if it is free. */
  roomId?: string;
  /** The `data` of its room. At `maxRooms` it may get a permanent room, which keeps its own. */
  roomData?: RoomData;
  /**
   * Whether its result may move ratings.
   * @defaultValue false
   */
  rated?: boolean;
}

/** The lobby's own commands, which commit together with the plugin's writes. */
export interface LobbyCommands<Data = unknown> {
  /** Like {@link Lobby.getMatch}. */
  getMatch(tx: Transaction, matchId: string): Match<Data> | undefined;
  /** Like {@link Lobby.locate}. */
  locate(tx: Transaction, playerId: string): Location<Data> | undefined;
  /** Whether a player holds a ticket or a seat. It copies nothing, unlike `locate`. */
  has(tx: Transaction, playerId: string): boolean;
  /** Whether a player's connection closed in or after their last match, and they are not back. */
  isAbsent(tx: Transaction, playerId: string): boolean;
  /** The id of the match of a player whom `locate` shows as `post-match`. It copies nothing. */
  lastMatchId(tx: Transaction, playerId: string): string | undefined;
  /** The tickets that are in a match, or were when it ended, with players as `admit` got them. */
  ticketsOf(tx: Transaction, matchId: string): Ticket<Data>[];
  /** Like {@link Lobby.enqueue}. If it throws, it has changed nothing. */
  enqueue(tx: Transaction, ticket: ClearedTicket): void;
  /**
   * Seats players who are not in the lobby in a room that nobody else can enter, and starts its
   * stages. If that match is cancelled they do not wait for another. If it throws, it has changed nothing.
   * @returns The match's id.
   */
  startMatch(tx: Transaction, match: ArrangedMatch): string;
  /** Sets a running match's `connection`, and raises `match:launched`. */
  launch(tx: Transaction, matchId: string, connection: Json): void;
  /**
   * Like {@link Lobby.cancel}. Requeued tickets rest for `restMs` before they can be matched, and
   * those that can play in one of `regions` are limited to them.
   */
  cancel(
    tx: Transaction,
    matchId: string,
    options: { reason: string; requeue?: boolean; restMs?: number; regions?: readonly string[] },
  ): void;
  /** Says that a match's game is running, after `launches.isUp` had doubted it. */
  confirm(tx: Transaction, matchId: string): void;
  /** Like {@link Lobby.release}. */
  release(tx: Transaction, matchId: string): void;
  /**
   * Takes a player out of their running match, and reports them as a no-show. They are not blamed if
   * they are `excused`, or an outage or the loss of their gateway has hindered them since `expectedAt`.
   */
  noShow(
    tx: Transaction,
    playerId: string,
    options?: { expectedAt?: number; excused?: boolean },
  ): boolean;
  /** Raises the event `name` on every process. It must start with the plugin's name and a colon. */
  emit<Name extends string>(
    tx: Transaction,
    name: Name,
    payload: Name extends keyof PluginEvents ? PluginEvents[Name] : Json,
  ): void;
}

/**
 * A plugin's part in the lobby's partition. Its hooks are commands: synchronous, and never throwing.
 * When a process that lacks the plugin moves a match on, its match hooks run in the next commit of one
 * that has it.
 */
export interface PluginParts<Data = unknown> {
  /** Its tables. Each name must start with the plugin's name and a colon. */
  tables?: readonly Table<unknown>[];
  /** Its jobs, named in the same way. */
  jobs?: readonly Job<unknown>[];
  /** Makes it the one that launches some modes' matches, in place of `onMatch`. */
  launches?: {
    /** Their names. */
    readonly modes: readonly string[];
    /** Begins to launch a match. Its players are `loading` until `commands.launch` is called. */
    launch(tx: Transaction, match: Match<Data>): void;
    /**
     * Whether a launched game is known to be running. Whoever leaves while it is not is judged later:
     * blamed after `commands.confirm` or a result, and excused if the match is lost.
     */
    isUp?(tx: Transaction, matchId: string): boolean;
  };
  /** Says that it keeps some modes' ratings, so that the lobby can tell which matches are a contest. */
  ranks?: {
    /** Their names. Nobody may pick a rated match of theirs while it runs. */
    readonly modes: readonly string[];
    /** The expected share of the win of each team that has players. */
    predict(match: Match<Data>): number[];
  };
  /** Runs in the commit that starts a match, after its stages. */
  onMatchStart?(tx: Transaction, match: Match<Data>): void;
  /** Runs in the commit that adds players to a running match. */
  onMatchEnter?(tx: Transaction, match: Match<Data>, playerIds: readonly string[]): void;
  /** Runs in the commit that frees a match's room before its result: on `release`, or when all have left. */
  onMatchRelease?(tx: Transaction, match: Match<Data>): void;
  /** Runs in the commit that finishes or cancels a match. */
  onMatchEnd?(tx: Transaction, match: Match<Data>): void;
  /** May change what `locate` is about to answer, usually by adding to `location.plugins`. */
  onLocate?(tx: Transaction, playerId: string, location: Location<Data>): void;
  /** The regions in which it can host a match now, for {@link Lobby.regions}. */
  hostedRegions?(tx: Transaction): Iterable<string>;
  /** Awaited by `lobby.close()`, after the lobby's own work has stopped. It is no command. */
  onClose?(): Promise<void> | void;
}
