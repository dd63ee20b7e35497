import {
  addDebt,
  functionSchema,
  parseInput,
  quote,
  rateLimited,
  waitForToken,
  type Rate,
} from '@lobby-sdk/core/internal';
import type { Commit, LobbyError, Table } from '@lobby-sdk/core';
import { z } from 'zod';
import type { Session } from '../lobby/session.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { isRoom } from '../rooms/room.js';
import type { Admission } from './admission.js';
import { disconnect, reconnect } from './disconnect.js';

const TABLE = 'connections';

/** What losing a socket from {@link Lobby.connect} costs the player, and how soon. */
export interface ConnectOptions {
  /**
   * How long the player keeps their place once the connection is closed or its process is lost.
   * @defaultValue the lobby's `reconnectMs`
   */
  graceMs?: number;
  /**
   * Whether losing the connection during a running match abandons it, after the grace time.
   * @defaultValue false: the game knows best who still plays
   */
  abandon?: boolean;
  /** Called when the player connects again, on any process. Close the old socket here. */
  onReplaced?: () => void;
  /**
   * How often the player may connect, on all processes together. Past it the call fails with
   * `RATE_LIMITED` and `details.retryAfterMs`, and their older connection stays.
   * @defaultValue no limit
   */
  rateLimit?: { burst: number; perSecond: number };
}

/** A player's socket, as the lobby knows it. */
export interface Connection {
  /**
   * Starts the grace time, unless a newer connection has replaced this one. It never rejects: while
   * the store is away it is tried again in the background.
   * @param options - Set `excused` when it is not the player's doing, as in a deploy.
   */
  close(options?: { excused?: boolean }): Promise<void>;
  /** How long the player's allowance of requests needed to refill, when they connected. */
  readonly debtMs: number;
  /**
   * Adds to that time, and resolves with the total. It outlasts the connection and runs down by
   * itself, so a limit on requests can follow the player to their next socket, on any process.
   */
  addDebt(ms: number): Promise<number>;
}

export const connectOptionsSchema = z
  .strictObject({
    graceMs: z.number().min(0).optional(),
    abandon: z.boolean().optional(),
    onReplaced: functionSchema<() => void>().optional(),
    rateLimit: z
      .strictObject({ burst: z.int().positive(), perSecond: z.number().positive() })
      .optional(),
  })
  .default({});
const debtSchema = z.number().min(0);

/** A player's newest connection. */
export interface ConnectionRecord {
  readonly owner: string;
  /** Unique within the owner. */
  readonly serial: number;
  readonly graceMs: number;
  readonly abandon?: boolean;
}

export function connectionTable(tx: LobbyTransaction): Table<ConnectionRecord> {
  return {
    name: TABLE,
    owner: {
      of: (record) => record.owner,
      graceMs: 0,
      onLost: (base, record, playerId) => drop(tx.enter(base), playerId, record, true),
    },
  };
}

function drop(
  tx: LobbyTransaction,
  playerId: string,
  record: ConnectionRecord,
  isExcused: boolean,
): void {
  tx.base.delete(tx.tables.connections, playerId);
  const holder = tx.placeOf(playerId);
  const isPlaying = holder && isRoom(holder) && holder.state === 'in-progress';
  const { graceMs } = record;
  if (record.abandon || !isPlaying) disconnect(tx, playerId, graceMs, isExcused);
  else
    tx.base.put(tx.tables.absences, playerId, {
      at: tx.now,
      graceMs,
      ...(isExcused && { excused: true }),
    });
}

function countConnect({ base, tables }: LobbyTransaction, playerId: string, rate: Rate): void {
  const waitMs = waitForToken(rate, addDebt(base, tables.connectDebts, playerId, 0));
  if (waitMs > 0) throw rateLimited(`${quote(playerId)} has connected too often`, waitMs);
  addDebt(base, tables.connectDebts, playerId, 1000 / rate.perSecond);
}

interface Held {
  readonly record: ConnectionRecord;
  readonly onReplaced: (() => void) | undefined;
}

/** The connections that this process holds. */
export class Connections {
  private readonly held = new Map<string, Held>();
  private serial = 0;

  constructor(
    private readonly session: Session,
    private readonly admission: Admission,
  ) {
    session.partition.subscribe({
      onCommit: (commit) => this.held.size > 0 && this.hear(commit),
      onLoad: () => this.held.forEach((_held, playerId) => this.reconcile(playerId)),
    });
  }

  open(playerId: string, options: ConnectOptions): Promise<Connection> {
    const { session } = this;
    const { graceMs = session.tx.settings.reconnectMs, abandon, onReplaced, rateLimit } = options;
    const owner = session.partition.processId;
    const held = { record: { owner, serial: this.serial++, graceMs, abandon }, onReplaced };
    session.partition.watch();
    return session
      .run(
        (tx) => {
          if (rateLimit) countConnect(tx, playerId, rateLimit);
          this.store(playerId, held);
          return addDebt(tx.base, tx.tables.requestDebts, playerId, 0);
        },
        (debtMs): Connection => {
          this.replace(playerId);
          this.held.set(playerId, held);
          return {
            close: (options) => this.close(playerId, held, options?.excused === true),
            debtMs,
            addDebt: (ms) => this.addDebt(playerId, ms),
          };
        },
      )
      .catch((error: LobbyError) => {
        if (error.code === 'OUTCOME_UNKNOWN') void this.close(playerId, held, true);
        throw error;
      });
  }

  private store(playerId: string, { record }: Held): void {
    const { tx } = this.session;
    tx.base.lease();
    tx.base.put(tx.tables.connections, playerId, record);
    reconnect(tx, playerId);
  }

  private async addDebt(playerId: string, ms: number): Promise<number> {
    parseInput(debtSchema, ms, 'ms');
    return this.session.run((tx) => addDebt(tx.base, tx.tables.requestDebts, playerId, ms));
  }

  private close(playerId: string, held: Held, isExcused: boolean): Promise<void> {
    const { session } = this;
    if (this.held.get(playerId) === held) this.held.delete(playerId);
    const command = (tx: LobbyTransaction): void => {
      if (isSame(this.stored(playerId), held.record)) drop(tx, playerId, held.record, isExcused);
    };
    // After a join that is still with the admit hooks, or that ticket would stay.
    return this.admission
      .after(playerId, () => session.run(command))
      .catch((error: LobbyError) =>
        session.retry(error, () => this.close(playerId, held, isExcused)),
      );
  }

  private stored(playerId: string): ConnectionRecord | undefined {
    return this.session.partition.records.get(this.session.tx.tables.connections, playerId);
  }

  private hear({ changes }: Commit): void {
    for (const { table, key } of changes) if (table === TABLE) this.reconcile(key);
  }

  private reconcile(playerId: string): void {
    const held = this.held.get(playerId);
    if (!held) return;
    const stored = this.stored(playerId);
    if (!stored) this.restore(playerId, held);
    else if (!isSame(stored, held.record)) this.replace(playerId);
  }

  /** This process stalled for longer than its lease, but its sockets are still open. */
  private restore(playerId: string, held: Held): void {
    const { session } = this;
    session
      .run(() => {
        if (this.held.get(playerId) === held && !this.stored(playerId)) this.store(playerId, held);
      })
      .catch((error: LobbyError) => session.retry(error, () => this.restore(playerId, held)));
  }

  private replace(playerId: string): void {
    const held = this.held.get(playerId);
    if (!held) return;
    this.held.delete(playerId);
    // Later, since this runs while a commit is being announced.
    if (held.onReplaced) queueMicrotask(held.onReplaced);
  }
}

function isSame(stored: ConnectionRecord | undefined, record: ConnectionRecord): boolean {
  return stored?.serial === record.serial && stored.owner === record.owner;
}
