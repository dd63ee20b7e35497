import type { PartitionPool, RecordReader } from '@lobby-sdk/core';
import type { Followers } from '../part/follow.js';
import { boardOf, HOLDER_LENGTH, sessions, shownStatus, statuses } from './board.js';
import type { Presence } from './friends.js';

type Status = Presence['status'];

interface Onlooker {
  /** What it was last told of each friend. */
  readonly known: Map<string, Status>;
  readonly listener: (presence: Presence) => unknown;
}

/** Reads presence, and pushes its changes to those who watch on this process. */
export class Onlookers {
  private readonly boards = new Map<string, { of: Map<string, Set<Onlooker>>; stop(): void }>();

  constructor(
    private readonly pool: PartitionPool,
    private readonly followers: Followers,
  ) {}

  async read(playerIds: readonly string[]): Promise<Presence[]> {
    const found = new Map<string, Status>();
    await this.look(playerIds, (playerId, status) => found.set(playerId, status));
    return playerIds.map((playerId) => ({ playerId, status: found.get(playerId)! }));
  }

  /** @returns The function that sets whom the listener hears of. */
  add(listener: Onlooker['listener']): (friendIds: readonly string[], silently?: true) => void {
    const onlooker: Onlooker = { known: new Map(), listener };
    const { known } = onlooker;
    return (friendIds, silently) => {
      const kept = new Set(friendIds);
      const added = friendIds.filter((id) => !known.has(id));
      const removed = [...known].filter(([id]) => !kept.has(id));
      for (const id of added) this.link(onlooker, id);
      for (const [id] of removed) this.unlink(onlooker, id);
      this.refresh(added);
      for (const [playerId, last] of silently ? [] : removed) {
        if (last !== 'offline') this.followers.tell(listener, { playerId, status: 'offline' });
      }
    };
  }

  /** Asks each board once. `each` runs at the instant of the read, before any later change. */
  private async look(ids: readonly string[], each: (id: string, status: Status) => void) {
    const byBoard = new Map<string, string[]>();
    for (const id of ids) {
      const key = boardOf(id);
      (byBoard.get(key) ?? byBoard.set(key, []).get(key)!).push(id);
    }
    const reads = Array.from(byBoard, ([key, ids]) =>
      this.pool.run(
        key,
        (tx) => ids.map((id) => shownStatus(tx, id)),
        (found) => found.forEach((status, i) => each(ids[i]!, status)),
      ),
    );
    await Promise.all(reads);
  }

  private refresh(playerIds: readonly string[]): void {
    this.look(playerIds, (id, status) => this.announce(id, status)).catch((error: unknown) =>
      this.followers.retry(error, () => this.refresh(playerIds)),
    );
  }

  private announce(playerId: string, status: Status): void {
    for (const { known, listener } of this.boards.get(boardOf(playerId))?.of.get(playerId) ?? []) {
      if (known.get(playerId) === status) continue;
      known.set(playerId, status);
      this.followers.tell(listener, { playerId, status });
    }
  }

  private link(onlooker: Onlooker, playerId: string): void {
    const key = boardOf(playerId);
    const { of } = this.boards.get(key) ?? this.openBoard(key);
    of.set(playerId, (of.get(playerId) ?? new Set<Onlooker>()).add(onlooker));
    onlooker.known.set(playerId, 'offline');
  }

  private unlink(onlooker: Onlooker, playerId: string): void {
    const key = boardOf(playerId);
    const { of, stop } = this.boards.get(key)!;
    const onlookers = of.get(playerId)!;
    onlooker.known.delete(playerId);
    if (onlookers.delete(onlooker) && onlookers.size === 0) of.delete(playerId);
    if (of.size === 0 && this.boards.delete(key)) stop();
  }

  private openBoard(key: string): { of: Map<string, Set<Onlooker>>; stop(): void } {
    const of = new Map<string, Set<Onlooker>>();
    const check = (records: RecordReader, playerId: string): void => {
      if (of.has(playerId)) this.announce(playerId, shownStatus(records, playerId));
    };
    const stop = this.pool.subscribe(key, {
      onCommit({ changes, drop }, records) {
        if (drop) for (const playerId of of.keys()) check(records, playerId);
        for (const { table, key } of changes) {
          if (table === statuses.name) check(records, key);
          else if (table === sessions.name) check(records, key.slice(HOLDER_LENGTH));
        }
      },
      onLoad(_reason, records) {
        for (const playerId of of.keys()) check(records, playerId);
      },
    });
    this.boards.set(key, { of, stop });
    return { of, stop };
  }
}
