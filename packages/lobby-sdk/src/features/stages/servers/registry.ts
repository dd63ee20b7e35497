import { LobbyError, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { ServerOrders, ServerRegistration } from './api.js';
import { attendanceOf } from './arrivals.js';
import { isOverdue, orphan, restoreOrphans } from './idle.js';
import { dropIfEnded, withdrawOffer, putServer } from './offers.js';
import type { Pool } from './pool.js';
import type { ServerRecord } from './records.js';

export function register(pool: Pool, tx: Transaction, given: ServerRegistration): ServerOrders {
  const before = tx.get(pool.servers, given.id);
  if (before && before.bootId !== given.bootId) removeServer(pool, tx, before, 'restarted');
  for (const handoff of tx.index(pool.handoffs).on(given.id)) dropIfEnded(pool, tx, handoff);
  const { used = 0, draining = wasDraining(pool, tx, given) } =
    tx.get(pool.servers, given.id) ?? {};
  if (before) confirmMatches(pool, tx, before);
  const kept = restoreOrphans(pool, tx, tx.index(pool.handoffs).leftBy(given));
  putServer(pool, tx, { ...given, used: used + kept, draining, seenAt: tx.now, silent: false });
  return ordersOf(pool, tx, given.id);
}

export function heartbeat(pool: Pool, tx: Transaction, serverId: string): ServerOrders {
  const server = requireServer(pool, tx, serverId);
  confirmMatches(pool, tx, server);
  putServer(pool, tx, { ...server, seenAt: tx.now, silent: false });
  return ordersOf(pool, tx, serverId);
}

/** A server that was overdue is still there, so its games have been running all along. */
function confirmMatches(pool: Pool, tx: Transaction, server: ServerRecord): void {
  if (!isOverdue(pool, tx, server)) return;
  for (const { state, matchId } of tx.index(pool.handoffs).on(server.id))
    if (state === 'running') pool.context.commands.confirm(tx, matchId);
}

function wasDraining(pool: Pool, tx: Transaction, { id, bootId }: ServerRegistration): boolean {
  const drained = tx.get(pool.drained, id);
  tx.delete(pool.drained, id);
  return bootId !== undefined && drained?.bootId === bootId;
}

export function ordersOf(pool: Pool, tx: Transaction, serverId: string): ServerOrders {
  const { draining } = requireServer(pool, tx, serverId);
  const orders: ServerOrders = { offers: [], running: [], draining };
  for (const handoff of tx.index(pool.handoffs).on(serverId)) {
    if (handoff.state === 'running') orders.running.push(attendanceOf(pool, tx, handoff));
    else if (!dropIfEnded(pool, tx, handoff))
      orders.offers.push(pool.context.commands.getMatch(tx, handoff.matchId)!);
  }
  return orders;
}

export function drain(pool: Pool, tx: Transaction, serverId: string): void {
  tx.put(pool.servers, serverId, { ...requireServer(pool, tx, serverId), draining: true });
  for (const handoff of tx.index(pool.handoffs).on(serverId)) {
    if (handoff.state === 'offered') withdrawOffer(pool, tx, handoff);
  }
}

export function removeServer(
  pool: Pool,
  tx: Transaction,
  server: ServerRecord,
  reason: 'silent' | 'restarted' | 'unregistered',
): void {
  const { commands } = pool.context;
  tx.delete(pool.servers, server.id);
  if (reason === 'silent' && server.draining && server.bootId !== undefined)
    tx.put(pool.drained, server.id, { bootId: server.bootId, at: tx.now });
  const handoffs = tx
    .index(pool.handoffs)
    .on(server.id)
    .filter((handoff) => !dropIfEnded(pool, tx, handoff));
  const matchIds = handoffs
    .filter(({ state }) => state === 'running')
    .map(({ matchId }) => matchId);
  commands.emit(tx, 'servers:lost', { serverId: server.id, reason, matchIds });
  for (const handoff of handoffs) {
    const { state, attended, matchId } = handoff;
    // A released match holds no players, and its result may come from anywhere, days later.
    const isReleased = state === 'running' && commands.getMatch(tx, matchId)!.state === 'released';
    const mayReport = isReleased || (attended && reason === 'silent');
    if (state === 'offered') withdrawOffer(pool, tx, handoff);
    else if (mayReport) orphan(pool, tx, handoff, server);
    // Players who never got in are still waiting for a game. Those who were playing choose afresh.
    else commands.cancel(tx, matchId, { reason: 'server-lost', requeue: !attended });
  }
}

function requireServer(pool: Pool, tx: Transaction, serverId: string): ServerRecord {
  const server = tx.get(pool.servers, serverId);
  if (server) return server;
  const message = `there is no server ${quote(serverId)}. If it missed its heartbeats, register again with the same bootId. It can still report the matches that had begun.`;
  throw new LobbyError('SERVER_NOT_FOUND', message);
}
