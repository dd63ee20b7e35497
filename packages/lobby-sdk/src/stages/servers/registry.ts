import { LobbyError, quote, type Transaction } from '@lobby-sdk/core';
import type { ServerOrders, ServerRegistration } from './api.js';
import { attendanceOf } from './arrivals.js';
import { passOn, putServer } from './offers.js';
import type { Pool } from './pool.js';
import type { ServerRecord } from './records.js';

export function register(pool: Pool, tx: Transaction, given: ServerRegistration): ServerOrders {
  const before = tx.get(pool.servers, given.id);
  if (before && before.bootId !== given.bootId) removeServer(pool, tx, before, 'restarted');
  const { used = 0, draining = false } = tx.get(pool.servers, given.id) ?? {};
  putServer(pool, tx, { ...given, used, draining, seenAt: tx.now, silent: false });
  return ordersOf(pool, tx, given.id);
}

export function heartbeat(pool: Pool, tx: Transaction, serverId: string): ServerOrders {
  putServer(pool, tx, { ...requireServer(pool, tx, serverId), seenAt: tx.now, silent: false });
  return ordersOf(pool, tx, serverId);
}

export function ordersOf(pool: Pool, tx: Transaction, serverId: string): ServerOrders {
  const { draining } = requireServer(pool, tx, serverId);
  const orders: ServerOrders = { offers: [], running: [], draining };
  for (const handoff of tx.index(pool.handoffs).on(serverId)) {
    if (handoff.state === 'running') orders.running.push(attendanceOf(pool, tx, handoff));
    else orders.offers.push(pool.context.commands.getMatch(tx, handoff.matchId)!);
  }
  return orders;
}

export function drain(pool: Pool, tx: Transaction, serverId: string): void {
  tx.put(pool.servers, serverId, { ...requireServer(pool, tx, serverId), draining: true });
  for (const handoff of tx.index(pool.handoffs).on(serverId)) {
    if (handoff.state === 'offered') passOn(pool, tx, handoff);
  }
}

export function removeServer(
  pool: Pool,
  tx: Transaction,
  { id }: ServerRecord,
  reason: 'silent' | 'restarted' | 'unregistered',
): void {
  const { commands } = pool.context;
  const handoffs = tx.index(pool.handoffs).on(id);
  const matchIds = handoffs
    .filter(({ state }) => state === 'running')
    .map(({ matchId }) => matchId);
  tx.delete(pool.servers, id);
  commands.emit(tx, 'servers:lost', { serverId: id, reason, matchIds });
  for (const handoff of handoffs) {
    if (handoff.state === 'offered') passOn(pool, tx, handoff);
    // Players who never got in are still waiting for a game. Those who were playing choose afresh.
    else
      commands.cancel(tx, handoff.matchId, { reason: 'server-lost', requeue: !handoff.attended });
  }
}

function requireServer(pool: Pool, tx: Transaction, serverId: string): ServerRecord {
  const server = tx.get(pool.servers, serverId);
  if (server) return server;
  const message = `there is no server ${quote(serverId)}. If it missed its heartbeats, its matches were cancelled: stop them and register again.`;
  throw new LobbyError('SERVER_NOT_FOUND', message);
}
