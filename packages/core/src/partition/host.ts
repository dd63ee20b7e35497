import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { systemClock, type Clock } from '../contracts/clock.js';
import type { LobbyError } from '../contracts/error.js';
import type { Store } from '../contracts/store.js';
import {
  clockSchema,
  contractSchema,
  functionSchema,
  storeSchema,
  storeTimingSchema,
} from '../input/schemas.js';
import type { Job, Table } from '../records/transaction.js';
import { StoreClient, type ClientSettings } from '../store/store-client.js';
import { leaseTable, type Lease } from '../work/leases.js';
import { outages } from '../work/outages.js';
import { secureRandom } from './ids.js';
import type { Packings } from './packing.js';

/** How a process talks to its store. These run on real time even when a `clock` is injected. */
export interface StoreTiming {
  /**
   * How long a call keeps trying a store that does not answer.
   * @defaultValue 5000
   */
  timeoutMs?: number;
  /**
   * How often a watched partition is read, in case a notification was lost.
   * @defaultValue 1000 for a lobby, 15000 in a pool
   */
  pollMs?: number;
  /**
   * The clock for these timers and for retries. Only fault simulations set it.
   * @defaultValue real time
   */
  clock?: Clock;
}

/** What opening one partition and opening a pool have in common. */
export interface HostOptions {
  /** Where the records live. It is shared, so closing a partition leaves it open. */
  store: Store;
  /** The version of the records' layout. A process refuses data with a higher one. */
  format: number;
  /** Every table that has an index, a deadline or an owner. */
  tables?: readonly Table<unknown>[];
  /**
   * Shorter forms for records and events that are written often.
   * @internal
   */
  packings?: Packings;
  /**
   * How long a lease outlasts its process.
   * @internal
   */
  leaseMs?: number;
  /** The jobs that this process can run. */
  jobs?: readonly Job<unknown>[];
  /**
   * The time of deadlines and of `tx.now`.
   * @defaultValue the store's clock
   */
  clock?: Clock;
  /**
   * The source of `tx.random` and `tx.newId`.
   * @defaultValue cryptographically secure
   */
  random?: () => number;
  /**
   * Whether this process keeps timers for deadlines and runs jobs.
   * @defaultValue true
   */
  background?: boolean;
  /**
   * The most calls that may wait on one partition before more fail with `OVERLOADED`.
   * @defaultValue 200000
   */
  maxPendingCalls?: number;
  /** Timeouts and polling. */
  storeTiming?: StoreTiming;
  /**
   * Hears of failures that no caller is waiting for.
   * @defaultValue a process warning
   */
  onError?: (error: LobbyError) => void;
}

/** The settings and identity that a process's partitions of one kind share. */
export interface Host extends ClientSettings {
  readonly client: StoreClient;
  readonly leaseMs: number;
  readonly format: number;
  readonly tables: ReadonlyMap<string, Table<unknown>>;
  readonly packings: Packings | undefined;
  readonly leases: Table<Lease>;
  readonly jobs: readonly Job<unknown>[];
  /** The names of those jobs' tables. */
  readonly jobTables: ReadonlySet<string>;

  readonly pollMs: number;
  readonly random: () => number;
  readonly background: boolean;
  readonly maxPendingCalls: number;
  readonly processId: string;
  readonly onError: (error: LobbyError) => void;
  nextCommitId(): string;
  /**
   * Resolves on the event loop's next turn. Partitions share the promise, so their commits go out
   * in one write to the socket.
   */
  nextTurn(): Promise<void>;
}

/** Checks {@link HostOptions}. Tables and jobs are only looked at, as they are used uncopied. */
export const hostOptionsSchema = z.strictObject({
  store: storeSchema,
  format: z.int().positive(),
  tables: z.array(z.object({ name: z.string() })).optional(),
  packings: z.object({}).optional(),
  leaseMs: z.number().optional(),
  jobs: z.array(contractSchema<Job<unknown>>('job from defineJob', 'limit')).optional(),
  clock: clockSchema.optional(),
  random: functionSchema().optional(),
  background: z.boolean().optional(),
  maxPendingCalls: z.int().positive().optional(),
  storeTiming: storeTimingSchema.optional(),
  onError: functionSchema().optional(),
});

export function createHost(options: HostOptions, defaultPollMs: number): Host {
  // Never from the injected `random`: two processes may be given the same seed.
  const processId = randomBytes(12).toString('base64url');
  const { jobs = [], tables = [], storeTiming = {}, leaseMs = 4000 } = options;
  const leases = leaseTable(processId, leaseMs);
  const known = [leases, outages, ...tables, ...jobs.map((job) => job.table)] as Table<unknown>[];
  let commits = 0;
  let turn: Promise<void> | undefined;
  const settings: ClientSettings = {
    store: options.store,
    clock: options.clock ?? systemClock,
    followsStoreTime: !options.clock,
    ioClock: storeTiming.clock ?? systemClock,
    timeoutMs: storeTiming.timeoutMs ?? 5000,
  };
  return {
    ...settings,
    client: new StoreClient(settings),
    leaseMs,
    format: options.format,
    tables: new Map(known.map((table) => [table.name, table])),
    packings: options.packings,
    leases,
    jobs,
    jobTables: new Set(jobs.map((job) => job.table.name)),

    pollMs: storeTiming.pollMs ?? defaultPollMs,
    random: options.random ?? secureRandom,
    background: options.background ?? true,
    maxPendingCalls: options.maxPendingCalls ?? 200_000,
    processId,
    onError: options.onError ?? ((error) => process.emitWarning(error)),
    nextCommitId: () => processId + ++commits,
    nextTurn: () =>
      (turn ??= new Promise((resolve) => setImmediate(() => resolve((turn = undefined))))),
  };
}
