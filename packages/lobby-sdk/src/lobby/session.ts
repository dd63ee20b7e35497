import {
  openPartition,
  systemClock,
  type Clock,
  type LobbyError,
  type Partition,
} from '@lobby-sdk/core';
import { memoryStore } from '@lobby-sdk/adapters-memory';
import { openLobby, shapeOf } from './open.js';
import { packings } from './packing.js';
import { FORMAT, schemaOf } from './tables.js';
import type { LobbyTransaction } from './transaction.js';

const RETRY_MS = 500;

/** Whether a store has failed in a way that this process will never recover from. */
export const isFinal = ({ code }: LobbyError): boolean =>
  code === 'STORE_CLOSED' || code === 'FORMAT_TOO_NEW';

/** This process's connection to one lobby's partition. */
export class Session {
  readonly partition: Partition;
  readonly clock: Clock;
  readonly ioClock: Clock;
  private readonly shape: string;
  /** Until the lobby is known to be set up in the store, every command sets it up first. */
  private opened = false;
  private opening = false;

  constructor(readonly tx: LobbyTransaction) {
    const { name, store, clock, random, background, maxPendingCalls, storeTiming } = tx.settings;
    this.shape = shapeOf(tx.settings);
    this.clock = clock ?? systemClock;
    this.ioClock = storeTiming?.clock ?? systemClock;
    this.partition = tx.partition = openPartition({
      name: name === undefined ? 'lobby' : `lobby/${name}`,
      store: store ?? memoryStore(),
      format: FORMAT,
      packings,
      ...schemaOf(tx),
      clock,
      random,
      background,
      maxPendingCalls,
      storeTiming,
      onError: tx.report,
    });
    this.partition.subscribe({
      onLoad: (reason) => {
        // A rewind may have taken the set-up with it.
        if (reason === 'rewound') this.opened = false;
        this.open();
      },
    });
  }

  run<Result, Mapped = Result>(
    command: (tx: LobbyTransaction) => Result,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped> {
    return this.partition.run((base) => {
      const tx = this.tx.enter(base);
      if (!this.opened) {
        openLobby(tx, this.shape);
        this.open();
      }
      return command(tx);
    }, then);
  }

  /** For upkeep that is tried again anyway. The partition reports a failing store by itself. */
  runInBackground(command: (tx: LobbyTransaction) => void): void {
    this.run(command).catch(() => {});
  }

  /** Calls `again` a little after a failure, unless this process will never get through. */
  retry(failure: LobbyError, again: () => unknown): void {
    if (!isFinal(failure) && failure.code !== 'CLOSED') this.ioClock.schedule(RETRY_MS, again);
  }

  private open(): void {
    if (this.opened || this.opening) return;
    this.opening = true;
    const done = (): void => void (this.opening = false);
    this.run(
      () => {},
      () => (this.opened = true),
    ).then(done, done);
  }
}
