import { defineJob, LobbyError, type Job } from '@lobby-sdk/core';
import {
  copyJson,
  idSchema,
  isTransient,
  jsonSchema,
  messageOf,
  parseInput,
  quote,
} from '@lobby-sdk/core/internal';
import { z } from 'zod';
import { limits } from '../../../index.js';
import type { Allocation } from './api.js';
import { admitPlayers, offer, offerToLeastBusy, findServer } from './offers.js';
import type { PoolSettings } from './options.js';
import type { Pool } from './pool.js';
import { isFree, suits, toStatus, type Release } from './records.js';

const MOST_SERVERS_SHOWN = 100;

interface AllocatorAnswer {
  readonly allocation: Allocation | undefined;
  /** Whether the allocator was told that its choice was free. */
  readonly wasFree: boolean;
}

const allocationSchema = z
  .strictObject({ serverId: idSchema, connection: jsonSchema(limits.dataLength).optional() })
  .optional();

/** Asks the user's allocator, until the handoff's own deadline. Its key is the match's id. */
export function allocateJob(
  poolOf: () => Pool,
  { allocator, allocationTimeoutMs }: PoolSettings,
): Job<null> {
  return defineJob<null, AllocatorAnswer>({
    name: 'servers:allocate.v1',
    timeoutMs: allocationTimeoutMs,
    describeFailure: failureOf('allocate'),
    async run(_payload, { key: matchId, signal }) {
      const pool = poolOf();
      const asked = await pool.context.run((tx) => {
        const handoff = tx.get(pool.handoffs, matchId);
        if (!handoff) return undefined;
        const free = tx.index(pool.servers).for(handoff, MOST_SERVERS_SHOWN).map(toStatus);
        return { match: pool.context.commands.getMatch(tx, matchId)!, free: copyJson(free) };
      });
      const answer =
        asked && (await allocator?.allocate(asked.match, { free: asked.free, signal }));
      const allocation = parseInput(allocationSchema, answer, 'its answer');
      return { allocation, wasFree: !!asked?.free.some(({ id }) => id === allocation?.serverId) };
    },
    onDone(tx, { allocation, wasFree }, _payload, matchId) {
      const pool = poolOf();
      const handoff = tx.get(pool.handoffs, matchId)!;
      if (!allocation) return offerToLeastBusy(pool, tx, handoff);
      const { serverId, connection } = allocation;
      if (connection !== undefined)
        return admitPlayers(pool, tx, { ...handoff, serverId, external: true }, connection);
      const server = tx.get(pool.servers, serverId);
      if (server && isFree(server) && suits(server, handoff))
        return offer(pool, tx, handoff, serverId);
      // The server has filled up or gone since the allocator was asked.
      if (wasFree) return findServer(pool, tx, handoff);
      const why = server ? 'cannot take the match' : 'is not registered, and gave no connection';
      throw new Error(`it chose ${quote(serverId)}, which ${why}`);
    },
  });
}

export function releaseJob({ allocator }: PoolSettings): Job<Release> {
  return defineJob<Release, unknown>({
    name: 'servers:release.v1',
    describeFailure: failureOf('release'),
    run: async ({ serverId }, { key, signal }) => allocator?.release?.(key, { serverId, signal }),
  });
}

function failureOf(method: string): (matchId: string, cause: unknown) => LobbyError {
  return (matchId, cause) => {
    if (isTransient(cause)) return cause as LobbyError;
    const what = cause === undefined ? 'it timed out' : messageOf(cause);
    const message = `allocator.${method} failed for the match ${quote(matchId)}: ${what}. It will be called again.`;
    return new LobbyError('ALLOCATOR_FAILED', message, { cause, details: { matchId } });
  };
}
