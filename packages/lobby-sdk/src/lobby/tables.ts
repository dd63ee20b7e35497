import type { Job, Json, Table } from '@lobby-sdk/core';
import { debtTable, type Debt } from '@lobby-sdk/core/internal';
import { endedTable, releasedTable, type PastPlayers } from '../matches/history.js';
import { launchJob, strandedLaunchTable } from '../matches/launch.js';
import type { MatchedRoom } from '../matches/match.js';
import { OutcomeJobs } from '../matches/outcomes.js';
import { selfPlayerTable, type SelfPlayer } from '../matches/self-play.js';
import { missedHookTable, type MissedHooks } from '../plugins/match-hooks.js';
import { roomTable } from '../rooms/deadlines.js';
import { refillTable } from '../rooms/refill.js';
import type { RoomRecord } from '../rooms/room.js';
import { forwardedTable, type ForwardedActions } from '../stage-runner/forwarding.js';
import { stageJob, stageTable, type StageRecord, type StageWork } from '../stage-runner/runner.js';
import { absenceTable, type Absence } from '../tickets/absence.js';
import { connectionTable, type ConnectionRecord } from '../tickets/connections.js';
import { disconnectTable, type Disconnect } from '../tickets/disconnect.js';
import { returnTable } from '../tickets/interruptions.js';
import { queueTable, removalTable, type Removal } from '../tickets/removal.js';
import type { TicketRecord } from '../tickets/ticket.js';
import { dutyTable } from './duties.js';
import { hookTable, pluginTable, type Hook } from './hooks.js';
import { reviewTable, type Review } from './review.js';
import type { LobbyTransaction } from './transaction.js';

/** The version of the layout of every record below. */
export const FORMAT = 1;

/** Every kind of record in a lobby's partition. */
export interface Tables {
  /** By room id. A seated ticket lives inside its room, so a seat is one write. */
  readonly rooms: Table<RoomRecord>;
  /** Tickets without a seat, by ticket id. */
  readonly queue: Table<TicketRecord>;
  /** By match id. */
  readonly released: Table<MatchedRoom, PastPlayers>;
  readonly ended: Table<MatchedRoom, PastPlayers>;
  readonly stages: Table<StageRecord>;
  /** By match id. */
  readonly forwarded: Table<ForwardedActions>;
  /** By player id. */
  readonly selfPlayers: Table<SelfPlayer>;
  readonly connections: Table<ConnectionRecord>;
  readonly connectDebts: Table<Debt>;
  readonly requestDebts: Table<Debt>;
  readonly disconnects: Table<Disconnect>;
  readonly absences: Table<Absence>;
  readonly returns: Table<number>;
  readonly removals: Table<Removal>;
  /** By mode. */
  readonly memory: Table<Json>;
  readonly refills: Table<number>;
  /** By mode, the process whose timer searches it. This only saves duplicate effort. */
  readonly searchers: Table<string>;
  /** By the name of a job. */
  readonly hooks: Table<Hook>;
  readonly abandonedHooks: Table<number>;
  /** By the name of a plugin. */
  readonly plugins: Table<Hook>;
  /** By plugin and match. */
  readonly missedHooks: Table<MissedHooks>;
  /** One record, for some minutes after a process has opened the lobby. */
  readonly review: Table<Review>;
  /** One record: a digest of the options of the process that opened the lobby last. */
  readonly shape: Table<string>;
  /** One record: the process that reports the lobby's gauges. */
  readonly reporter: Table<string>;
  readonly launches: Job<null>;
  readonly stageWork: Job<StageWork>;
  readonly outcomes: OutcomeJobs;
}

export function defineTables(tx: LobbyTransaction): Tables {
  const outcomes = new OutcomeJobs(tx);
  return {
    rooms: roomTable(tx),
    queue: queueTable(tx),
    released: releasedTable(tx),
    ended: endedTable(tx),
    stages: stageTable(tx),
    forwarded: forwardedTable(tx),
    selfPlayers: selfPlayerTable(tx),
    connections: connectionTable(tx),
    connectDebts: debtTable('connectDebts'),
    requestDebts: debtTable('requestDebts'),
    disconnects: disconnectTable(tx),
    absences: absenceTable(tx),
    returns: returnTable(tx),
    removals: removalTable(tx),
    memory: { name: 'memory' },
    refills: refillTable(tx),
    searchers: dutyTable('searchers'),
    hooks: hookTable(tx),
    abandonedHooks: outcomes.abandonedTable(),
    plugins: pluginTable(tx),
    missedHooks: missedHookTable(tx),
    review: reviewTable(tx),
    shape: { name: 'shape' },
    reporter: dutyTable('reporter'),
    launches: launchJob(tx),
    stageWork: stageJob(tx),
    outcomes,
  };
}

/** The tables and jobs to open the partition with. */
export function schemaOf(tx: LobbyTransaction): {
  tables: Table<unknown>[];
  jobs: Job<unknown>[];
} {
  const { tables, settings, extensions, launchers } = tx;
  const { launches, stageWork, outcomes, ...records } = tables;
  const jobs = [
    ...(settings.onMatch ? [launches] : []),
    stageWork,
    ...outcomes.own.values(),
    ...extensions.flatMap((parts) => parts.jobs ?? []),
  ];
  return {
    tables: [
      ...Object.values(records),
      ...(!settings.onMatch && launchers.size > 0 ? [strandedLaunchTable(tx)] : []),
      ...extensions.flatMap((parts) => parts.tables ?? []),
    ],
    jobs,
  };
}
