import type {
  Deadline,
  Delivery,
  Job,
  Ownership,
  Table,
  TableIndex,
  Transaction,
} from '@lobby-sdk/core';
import type { Fact } from './facts.js';
import type { MatchedRoom } from './matches/match.js';
import type { RoomRecord } from './rooms/room.js';
import { LobbyState } from './state.js';
import type { LobbyEvent } from './stored-events.js';
import { tables } from './tables.js';

/**
 * What one command works with: the partition's transaction, seen as rooms, tickets and matches, and
 * the facts that the command has noted. Each call, deadline and job callback gets a new one.
 */
export class LobbyTransaction extends LobbyState implements Transaction {
  /** The facts that have not been handled yet, oldest first. */
  readonly facts: Fact[] = [];

  constructor(
    lobby: LobbyState,
    private readonly base: Transaction,
  ) {
    super(lobby.settings, lobby.report, lobby.parts, lobby.indexes);
    this.partition = lobby.partition;
  }

  note(fact: Fact): void {
    this.facts.push(fact);
  }

  /** Call it after any change that may let one of a mode's queued tickets sit down. */
  noteSeatFreed(mode: string): void {
    if (this.indexes.modes.get(mode)?.queue.size && !this.hasFreedSeat(mode))
      this.note({ type: 'seatFreed', mode });
  }

  /** Whether queued tickets have yet to be offered a mode's free seats. They go before any newcomer. */
  awaitsRefill(mode: string): boolean {
    return this.hasFreedSeat(mode) || this.get(tables.refills, mode) !== undefined;
  }

  /** Stores a change to a match that has not ended, in its room or among the released. */
  putMatch(room: MatchedRoom): void {
    if (room.match.state === 'released') this.put(tables.released, room.match.id, room);
    else this.putRoom(room);
  }

  putRoom(room: RoomRecord): void {
    this.put(tables.rooms, room.id, room);
  }

  attempt<Result>(part: (tx: LobbyTransaction) => Result): Result {
    const noted = this.facts.length;
    try {
      return this.base.attempt(() => part(this));
    } catch (error) {
      this.facts.length = noted;
      throw error;
    }
  }

  private hasFreedSeat(mode: string): boolean {
    for (const fact of this.facts) if (fact.type === 'seatFreed' && fact.mode === mode) return true;
    return false;
  }

  // The rest is the partition's transaction, unchanged.

  get key(): string {
    return this.base.key;
  }

  get now(): number {
    return this.base.now;
  }

  put<T>(table: Table<T>, key: string, record: T): void {
    this.base.put(table, key, record);
  }

  delete<T>(table: Table<T>, key: string): void {
    this.base.delete(table, key);
  }

  emit(event: LobbyEvent): void {
    this.base.emit(event);
  }

  newId(): string {
    return this.base.newId();
  }

  random(): number {
    return this.base.random();
  }

  lease(): string {
    return this.base.lease();
  }

  hasPassed(dueAt: number, setAt: number): boolean {
    return this.base.hasPassed(dueAt, setAt);
  }

  wasInterrupted(since: number): boolean {
    return this.base.wasInterrupted(since);
  }

  startJob<Payload>(job: Pick<Job<Payload>, 'table'>, key: string, payload: Payload): void {
    this.base.startJob(job, key, payload);
  }

  cancelJob<Payload>(job: Pick<Job<Payload>, 'table'>, key: string): void {
    this.base.cancelJob(job, key);
  }

  once(delivery: Delivery): boolean {
    return this.base.once(delivery);
  }

  erase(): void {
    this.base.erase();
  }
}

/** A table whose `onDue` and `onLost` callbacks get a {@link LobbyTransaction}. */
export interface LobbyTable<T, Index extends TableIndex<T> = TableIndex<T>> extends Table<
  T,
  Index
> {
  readonly deadline?: Omit<Deadline<T>, 'onDue'> & {
    onDue(tx: LobbyTransaction, record: T, key: string): void;
  };
  readonly owner?: Omit<Ownership<T>, 'onLost'> & {
    onLost(tx: LobbyTransaction, record: T, key: string): void;
  };
}
