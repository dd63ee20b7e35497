import {
  defineJob,
  LobbyError,
  systemClock,
  type Clock,
  type PartitionPool,
  type RecordReader,
  type Table,
  type Transaction,
} from '@lobby-sdk/core';
import { addDebt, debtTable, quote } from '@lobby-sdk/core/internal';
import { HOUR_MS } from '../part/durations.js';
import { keysOf } from '../part/keys.js';
import type { ChatMutes } from './chat.js';
import type { ChatSettings } from './options.js';
import { SendLimit } from './send-limit.js';

const MAX_HIDDEN = 1000;
const MAX_VISITS = 10_000;
const FIRST_CHECK_MS = HOUR_MS;

/** By the other player's id: which lists they are on. */
const hidden: Table<Partial<Record<keyof ChatMutes, boolean>>> = { name: 'hidden' };

/** One record: how much of their rate limit they have used. */
const debts = debtTable('debts');

/** Says that a channel may hold a player's seat or words. It is stored before either is. */
interface Visit {
  readonly at: number;
  /** How many uses may have left something there. It can be too high, but never too low. */
  readonly uses: number;
  /** When to ask the channel. Absent while that is under way. */
  readonly checkAt?: number;
}

/** Each player's own records: whom they do not hear, and where their messages may be. */
export class Profiles {
  readonly sendLimit: SendLimit | undefined;
  private readonly pool: PartitionPool;
  private readonly visits: Table<Visit>;

  constructor(settings: ChatSettings, hasTrace: (channel: string, id: string) => Promise<boolean>) {
    const check = defineJob<null, boolean>({
      name: 'check',
      run: (_payload, { key, partition }) => hasTrace(key, partition),
      onDone: (tx, isThere, _payload, channel) => {
        const visit = tx.get(this.visits, channel);
        if (!visit || visit.checkAt !== undefined) return;
        if (isThere) tx.put(this.visits, channel, { ...visit, checkAt: 2 * tx.now - visit.at });
        else tx.delete(this.visits, channel);
      },
    });
    this.visits = {
      name: 'visits',
      deadline: {
        dueAt: (visit) => visit.checkAt,
        onDue: (tx, { at, uses }, channel) => {
          tx.put(this.visits, channel, { at, uses });
          tx.startJob(check, channel, null);
        },
      },
    };
    const layout = { format: 1, tables: [this.visits, debts], jobs: [check] };
    this.pool = settings.wiring.openPool('chat-players', layout);
    const add = (playerId: string, ms: number): Promise<number> =>
      this.pool.run(playerId, (tx) => addDebt(tx, debts, '', ms));
    const { rateLimit } = settings;
    // The clock may come with a lobby, later.
    const clock: Clock = {
      now: () => (settings.clock ?? systemClock).now(),
      schedule: (ms, task) => (settings.clock ?? systemClock).schedule(ms, task),
    };
    this.sendLimit = rateLimit ? new SendLimit(rateLimit, add, clock) : undefined;
  }

  /** Every join passes here, so this is also where a process learns what others let the player send. */
  async visit(playerId: string, channel: string): Promise<void> {
    const debtMs = await this.pool.run(playerId, (tx) => {
      const uses = tx.get(this.visits, channel)?.uses ?? 0;
      if (uses === 0 && tx.count(this.visits) >= MAX_VISITS) {
        const message = `${quote(playerId)} is in, or has lately written in, ${MAX_VISITS} channels. Leave some, and try again in an hour.`;
        throw new LobbyError('TOO_MANY_CHANNELS', message);
      }
      const checkAt = tx.now + FIRST_CHECK_MS;
      tx.put(this.visits, channel, { at: tx.now, uses: uses + 1, checkAt });
      return addDebt(tx, debts, '', 0);
    });
    this.sendLimit?.load(playerId, debtMs);
  }

  /** Takes back one visit that left nothing in the channel. */
  unvisit(playerId: string, channel: string): Promise<void> {
    return this.pool.run(playerId, (tx) => {
      const visit = tx.get(this.visits, channel);
      if (!visit) return;
      if (visit.uses > 1) tx.put(this.visits, channel, { ...visit, uses: visit.uses - 1 });
      else tx.delete(this.visits, channel);
      this.eraseIfEmpty(tx);
    });
  }

  set(playerId: string, list: keyof ChatMutes, otherId: string, isListed: boolean): Promise<void> {
    return this.pool.run(playerId, (tx) => {
      const lists = { ...tx.get(hidden, otherId), [list]: isListed };
      if (!lists.muted && !lists.blocked) {
        tx.delete(hidden, otherId);
        return this.eraseIfEmpty(tx);
      }
      tx.put(hidden, otherId, lists);
      if (tx.count(hidden) <= MAX_HIDDEN) return;
      const message = `${quote(playerId)} has already muted or blocked ${MAX_HIDDEN} players. Remove one first.`;
      throw new LobbyError('TOO_MANY_MUTES', message);
    });
  }

  hasBlocked(playerId: string, otherId: string): Promise<boolean> {
    return this.pool.run(playerId, (tx) => tx.get(hidden, otherId)?.blocked ?? false);
  }

  hiddenFrom(playerId: string): Promise<string[]> {
    return this.pool.run(playerId, hiddenIn);
  }

  read(playerId: string): Promise<ChatMutes & { visited: string[] }> {
    return this.pool.run(playerId, (tx) => ({
      muted: hiddenIn(tx)
        .filter((id) => tx.get(hidden, id)!.muted)
        .sort(),
      blocked: hiddenIn(tx)
        .filter((id) => tx.get(hidden, id)!.blocked)
        .sort(),
      visited: keysOf(tx, this.visits).sort(),
    }));
  }

  erase(playerId: string): Promise<void> {
    return this.pool.run(playerId, (tx) => tx.erase());
  }

  close(): Promise<void> {
    this.sendLimit?.close();
    return this.pool.close();
  }

  private eraseIfEmpty(tx: Transaction): void {
    if (tx.count(this.visits) + tx.count(hidden) + tx.count(debts) === 0) tx.erase();
  }
}

function hiddenIn(records: RecordReader): string[] {
  return keysOf(records, hidden);
}
