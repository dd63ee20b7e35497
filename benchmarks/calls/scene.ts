import type { Store } from 'lobby-sdk';

/** One public call. Each round gets a new number, so that no two rounds need share a player. */
export interface Call {
  /** Untimed: makes what the round uses up. */
  before?(round: number): unknown;
  run(round: number): unknown;
}

/** A part of the product, filled to some size, and the calls to time on it. */
export interface Scene {
  /** What the size counts, such as "players". */
  unit: string;
  /** The usual size. The scene is also timed at ten times this. */
  usual: number;
  open(store: Store, size: number): Promise<Record<string, Call | Call['run']>>;
}
