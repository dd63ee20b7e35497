import type { Records } from '../records/records.js';
import type { Table, Transaction } from '../records/transaction.js';
import { postponed } from './outages.js';

const RENEWALS_PER_LEASE = 4;

/** A process's sign of life. It exists only while that process owns records. */
export interface Lease {
  readonly renewedAt: number;
  /** When to look at it next. */
  readonly expiresAt: number;
  readonly lapsedAt?: number;
}

/** What lease upkeep needs beyond a transaction: this process's identity, and every table. */
export interface LeaseTransaction extends Transaction {
  readonly host: {
    readonly processId: string;
    readonly leaseMs: number;
    readonly leases: Table<Lease>;
  };
  readonly all: readonly Records[];
  /** Whether the batch should take no more writes. */
  readonly isFull: boolean;
}

/** The name of the table of leases, for subscribers that look for a lapse among a commit's changes. */
export const LEASE_TABLE = '$leases';

/**
 * The table of leases. On the process that holds a lease, its deadline is the time to renew it. On
 * every other process, its deadline is the time at which it lapses.
 */
export function leaseTable(processId: string, leaseMs: number): Table<Lease> {
  return {
    name: LEASE_TABLE,
    deadline: {
      dueAt: (lease, key) =>
        key === processId ? lease.renewedAt + leaseMs / RENEWALS_PER_LEASE : lease.expiresAt,
      setAt: (lease, key) =>
        key === processId || lease.lapsedAt !== undefined ? Infinity : lease.renewedAt,
      onDue(tx, lease, key) {
        if (key === processId) renewLease(tx as LeaseTransaction);
        else reclaim(tx as LeaseTransaction, key, lease);
      },
    },
  };
}

export function takeLease(tx: LeaseTransaction): string {
  const { processId } = tx.host;
  if (!tx.isAlive(processId)) putLease(tx);
  return processId;
}

/** Lets other processes take over now, rather than when the lease runs out. */
export function releaseLease(tx: LeaseTransaction): void {
  const { leases, processId } = tx.host;
  const lease = tx.get(leases, processId);
  if (lease) reclaim(tx, processId, { ...lease, renewedAt: tx.now });
}

function putLease(tx: LeaseTransaction): void {
  tx.put(tx.host.leases, tx.host.processId, {
    renewedAt: tx.now,
    expiresAt: tx.now + tx.host.leaseMs,
  });
}

function renewLease(tx: LeaseTransaction): void {
  const { leases, processId } = tx.host;
  if (tx.all.some((records) => records.ownedBy(processId) > 0)) putLease(tx);
  else tx.delete(leases, processId);
}

/** Marks a lease as lapsed, and takes away each record whose table's grace is over. */
function reclaim(tx: LeaseTransaction, processId: string, lease: Lease): void {
  const lapsedAt = lease.lapsedAt ?? tx.now;
  let expiresAt = Infinity;
  for (const records of tx.all) {
    if (records.ownedBy(processId) === 0) continue;
    const owner = records.table.owner!;
    const lostAt = postponed(tx, lapsedAt + owner.graceMs, lapsedAt);
    if (lostAt <= tx.now) {
      for (const [key, record] of records.entries()) {
        if (tx.isFull) break;
        if (owner.of(record) === processId) owner.onLost(tx, record, key);
      }
    }
    if (records.ownedBy(processId) > 0) expiresAt = Math.min(expiresAt, lostAt);
  }
  if (expiresAt === Infinity) tx.delete(tx.host.leases, processId);
  else tx.put(tx.host.leases, processId, { renewedAt: lease.renewedAt, expiresAt, lapsedAt });
}
