import type { Job, Table } from '@lobby-sdk/core';
import type { PluginContext } from '../../plugins/plugin.js';
import { allocateJob, releaseJob, type Release } from './allocator.js';
import type { NoShowPolicy } from './api.js';
import { handleNoShows } from './arrivals.js';
import { IDLE_MS, letGo } from './idle.js';
import { dropIfEnded, giveUp, lapse } from './offers.js';
import { policiesOf, type PoolSettings } from './options.js';
import { FreeServers, HandoffIndex, type Handoff, type ServerRecord } from './records.js';
import { removeServer } from './registry.js';

const DRAINED_KEPT_MS = 60 * 60_000;

/** What every command of one lobby's pool works with. */
export interface Pool {
  readonly settings: PoolSettings;
  readonly context: PluginContext;
  readonly policies: ReadonlyMap<string, NoShowPolicy>;
  readonly servers: Table<ServerRecord, FreeServers>;
  /** By server id, the draining servers that fell silent. One that comes back goes on draining. */
  readonly drained: Table<{ readonly bootId: string; readonly at: number }>;
  /** By match id. */
  readonly handoffs: Table<Handoff, HandoffIndex>;
  readonly allocations: Job<null>;
  readonly releases: Job<Release>;
}

export function definePool(settings: PoolSettings, context: PluginContext): Pool {
  const timeoutMs = {
    asking: settings.allocationTimeoutMs,
    waiting: settings.allocationTimeoutMs,
    offered: settings.acknowledgeTimeoutMs,
    running: settings.arrivalTimeoutMs,
  };
  const pool: Pool = {
    settings,
    context,
    policies: policiesOf(settings, context),
    servers: {
      name: 'servers:servers.v1',
      index: () => new FreeServers(),
      deadline: {
        dueAt: ({ seenAt }) => seenAt + settings.heartbeatTimeoutMs,
        setAt: ({ seenAt }) => seenAt,
        onDue: (tx, server) => removeServer(pool, tx, server, 'silent'),
      },
    },
    drained: {
      name: 'servers:drained.v1',
      deadline: {
        dueAt: ({ at }) => at + DRAINED_KEPT_MS,
        onDue: (tx, _drained, serverId) => tx.delete(pool.drained, serverId),
      },
    },
    handoffs: {
      name: 'servers:handoffs.v1',
      index: () => new HandoffIndex(),
      deadline: {
        dueAt(handoff) {
          const since = waitingSince(handoff);
          if (handoff.idleSince !== undefined) return since + IDLE_MS;
          return since === Infinity ? undefined : since + timeoutMs[handoff.state];
        },
        setAt: waitingSince,
        onDue(tx, handoff) {
          if (dropIfEnded(pool, tx, handoff)) return;
          if (handoff.idleSince !== undefined) letGo(pool, tx, handoff);
          else if (handoff.state === 'running') handleNoShows(pool, tx, handoff);
          else if (handoff.state === 'offered') lapse(pool, tx, handoff);
          else giveUp(pool, tx, handoff);
        },
      },
    },
    allocations: allocateJob(() => pool, settings),
    releases: releaseJob(settings),
  };
  return pool;
}

function waitingSince({ state, startedAt, offeredAt, passes, idleSince }: Handoff): number {
  if (idleSince !== undefined) return idleSince;
  if (state !== 'running') return offeredAt ?? startedAt;
  return passes.reduce((first, pass) => Math.min(first, pass.expectedAt ?? Infinity), Infinity);
}
