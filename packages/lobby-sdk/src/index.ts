/**
 * The matchmaker: {@link createLobby}, the built-in strategies, and the contracts for writing your
 * own strategies, stores, stages and plugins.
 * @module lobby-sdk
 */
export { memoryStore } from '@lobby-sdk/adapters-memory';
export {
  DEFAULT_RATING,
  defineJob,
  LobbyError,
  openPartitions,
  queuedMs,
  Refusal,
  sharedRegion,
  shortStartInMs,
  waitedMs,
} from '@lobby-sdk/core';
export type {
  Clock,
  Command,
  Commit,
  CommitResult,
  Deadline,
  Delivery,
  Entry,
  ErrorCode,
  ErrorKind,
  Head,
  Highlight,
  HostOptions,
  Job,
  JobContext,
  JobOptions,
  JobRecord,
  Json,
  Match,
  MatchConditions,
  MatchQuality,
  MatchResult,
  ModeShape,
  OpenRoom,
  Opening,
  Ownership,
  PartitionPool,
  PlaceView,
  Placement,
  Player,
  PoolOptions,
  Proposal,
  RateOptions,
  Rating,
  RatingSystem,
  ReadRequest,
  Reading,
  RecordReader,
  RecordRef,
  ResyncReason,
  Room,
  RoomData,
  RoomPosition,
  SearchEnd,
  SearchView,
  Stamp,
  Store,
  StoreTiming,
  Strategy,
  Subscriber,
  Table,
  TableIndex,
  Ticket,
  Transaction,
  WaitReasons,
} from '@lobby-sdk/core';
export * from '@lobby-sdk/strategies';
export type { LobbyEvents, PluginEventName, PluginEvents } from './events/events.js';
export { createLobby } from './lobby/create-lobby.js';
export { limits } from './lobby/limits.js';
export type * from './lobby/lobby.js';
export type * from './lobby/options.js';
export * from './lobby/public-error.js';
export * from './lobby/public-view.js';
export type { MatchReport } from './matches/result.js';
export type * from './metrics/metrics.js';
export * from './metrics/open-telemetry.js';
export type * from './plugins/plugin.js';
export type { CreateRoomOptions } from './rooms/hosted.js';
export type { RoomPage, RoomQuery } from './rooms/list.js';
export type { Explanation } from './search/explain.js';
export type * from './stage-runner/stage.js';
export type * from './stage-runner/typing.js';
export type { Connection, ConnectOptions } from './tickets/connections.js';
export type { Location } from './tickets/locate.js';
export type { RemovalReason } from './tickets/ticket.js';
