import { allocateJob, releaseJob } from './allocator.js';
import type { PluginContext } from '../../../index.js';
import { handleNoShows } from './arrivals.js';
import { IDLE_MS, retireIdleMatch } from './idle.js';
import { dropIfEnded, giveUp, expireOffer } from './offers.js';
import { policiesOf, type PoolSettings } from './options.js';
import type { Pool } from './pool.js';
import { FreeServers, HandoffIndex, type Handoff } from './records.js';
import { removeServer } from './registry.js';

const DRAINED_KEPT_MS = 60 * 60_000;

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
          if (handoff.idleSince !== undefined) retireIdleMatch(pool, tx, handoff);
          else if (handoff.state === 'running') handleNoShows(pool, tx, handoff);
          else if (handoff.state === 'offered') expireOffer(pool, tx, handoff);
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
