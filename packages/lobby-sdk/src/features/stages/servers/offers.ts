import { LobbyError, type Json, type Match, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { newPasses } from './arrivals.js';
import type { Pool } from './pool.js';
import { isFree, type Handoff, type ServerRecord } from './records.js';

// Without a rest the same match would form again at once, and find no server again.
const REST_MS = 5000;

export function beginHandoff(pool: Pool, tx: Transaction, match: Match): void {
  const { id: matchId, mode, region } = match;
  const lists = { tried: [], passes: [], bots: [] };
  findServer(pool, tx, { matchId, mode, region, startedAt: tx.now, state: 'waiting', ...lists });
}

/** Looks for the next server. It never cancels: a deadline does that. */
export function findServer(pool: Pool, tx: Transaction, handoff: Handoff): void {
  const { startedAt, matchId } = handoff;
  if (tx.hasPassed(startedAt + pool.settings.allocationTimeoutMs, startedAt))
    return tx.put(pool.handoffs, matchId, { ...handoff, state: 'waiting' });
  if (!pool.settings.allocator) return offerToLeastBusy(pool, tx, handoff);
  tx.put(pool.handoffs, matchId, { ...handoff, state: 'asking' });
  tx.startJob(pool.allocations, matchId, null);
}

export function offerToLeastBusy(pool: Pool, tx: Transaction, handoff: Handoff): void {
  const [server] = tx.index(pool.servers).for(handoff, 1);
  if (server) offer(pool, tx, handoff, server.id);
  else tx.put(pool.handoffs, handoff.matchId, { ...handoff, state: 'waiting' });
}

/**
 * Offers a match to a server. The slot is counted as used in the same commit, so that no slot is
 * offered twice.
 */
export function offer(pool: Pool, tx: Transaction, handoff: Handoff, serverId: string): void {
  const { matchId } = handoff;
  const server = tx.get(pool.servers, serverId)!;
  tx.put(pool.servers, serverId, { ...server, used: server.used + 1 });
  tx.put(pool.handoffs, matchId, { ...handoff, state: 'offered', serverId, offeredAt: tx.now });
  pool.context.commands.emit(tx, 'servers:offered', { serverId, matchId });
}

/** Stores a server, and offers its free slots to the matches that have waited longest. */
export function putServer(pool: Pool, tx: Transaction, server: ServerRecord): void {
  tx.put(pool.servers, server.id, server);
  if (!isFree(server)) return;
  const { allocationTimeoutMs } = pool.settings;
  for (const handoff of tx.index(pool.handoffs).waitingFor(server)) {
    if (!tx.hasPassed(handoff.startedAt + allocationTimeoutMs, handoff.startedAt))
      offer(pool, tx, handoff, server.id);
  }
}

/** Takes an offer back from its server, and tries the next. */
export function withdrawOffer(pool: Pool, tx: Transaction, handoff: Handoff): void {
  const { serverId, offeredAt, ...rest } = handoff;
  findServer(pool, tx, { ...rest, tried: [...new Set(handoff.tried).add(serverId!)] });
  freeSlot(pool, tx, handoff);
}

/** Passes on an offer that its server did not answer in time. */
export function expireOffer(pool: Pool, tx: Transaction, handoff: Handoff): void {
  const server = tx.get(pool.servers, handoff.serverId!)!;
  tx.put(pool.servers, server.id, { ...server, silent: true });
  withdrawOffer(pool, tx, handoff);
}

export function giveUp(
  pool: Pool,
  tx: Transaction,
  { matchId, mode, region, tried }: Handoff,
): void {
  const { commands } = pool.context;
  commands.emit(tx, 'servers:unavailable', { matchId, mode, region, tried });
  // If the match's region has no servers, the tickets are limited to regions that do. Otherwise one
  // player who insists on that region could take the others there again.
  const served = tx.index(pool.servers).regions;
  const isUnserved = region !== undefined && !served.has(region) && !pool.settings.allocator;
  const regions = isUnserved ? [...served.keys()].sort() : undefined;
  commands.cancel(tx, matchId, { reason: 'no-server', requeue: true, restMs: REST_MS, regions });
}

export function acknowledge(pool: Pool, tx: Transaction, serverId: string, matchId: string): Match {
  const handoff = tx.get(pool.handoffs, matchId);
  if (handoff?.serverId !== serverId) {
    const message = `the match ${quote(matchId)} is not on offer to ${quote(serverId)}. It has ended or gone to another server, so drop it.`;
    throw new LobbyError('OFFER_WITHDRAWN', message);
  }
  if (handoff.state === 'offered')
    admitPlayers(pool, tx, handoff, tx.get(pool.servers, serverId)!.connection);
  return pool.context.commands.getMatch(tx, matchId)!;
}

export function decline(pool: Pool, tx: Transaction, serverId: string, matchId: string): void {
  const handoff = tx.get(pool.handoffs, matchId);
  if (handoff?.serverId !== serverId) return;
  if (handoff.state === 'offered')
    return withdrawOffer(pool, tx, {
      ...handoff,
      declined: [...(handoff.declined ?? []), serverId],
    });
  const message = `the server ${quote(serverId)} has already acknowledged the match ${quote(matchId)}. Cancel the match instead.`;
  throw new LobbyError('MATCH_IN_PROGRESS', message);
}

/** The server is ready: tells the players where it is, and starts their time to arrive. */
export function admitPlayers(
  pool: Pool,
  tx: Transaction,
  handoff: Handoff,
  connection: Json,
): void {
  const { commands } = pool.context;
  const { matchId } = handoff;
  const ids = commands.ticketsOf(tx, matchId).flatMap(({ players }) => players.map(({ id }) => id));
  tx.put(pool.handoffs, matchId, { ...handoff, state: 'running', passes: newPasses(tx, ids) });
  commands.launch(tx, matchId, connection);
}

export function endHandoff(pool: Pool, tx: Transaction, matchId: string): void {
  const handoff = tx.get(pool.handoffs, matchId);
  if (!handoff) return;
  tx.delete(pool.handoffs, matchId);
  tx.cancelJob(pool.allocations, matchId);
  if (pool.settings.allocator?.release)
    tx.startJob(pool.releases, matchId, { serverId: handoff.serverId });
  freeSlot(pool, tx, handoff);
}

/**
 * Drops a handoff whose match ended without the pool being told, which can happen while no process
 * has the pool.
 * @returns Whether it did.
 */
export function dropIfEnded(pool: Pool, tx: Transaction, { matchId }: Handoff): boolean {
  const match = pool.context.commands.getMatch(tx, matchId);
  if (match && match.endedAt === undefined) return false;
  endHandoff(pool, tx, matchId);
  return true;
}

export function freeSlot(pool: Pool, tx: Transaction, { serverId, external }: Handoff): void {
  const server = serverId === undefined || external ? undefined : tx.get(pool.servers, serverId);
  if (server) putServer(pool, tx, { ...server, used: server.used - 1 });
}
