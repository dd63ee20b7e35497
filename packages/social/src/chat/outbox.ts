import { LobbyError, type PartitionPool, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { isInbox } from '../channels/names.js';
import type { ChatMessage } from './chat.js';
import { append, logOf, sendKey, sentWithIds, toMessage, type Line } from './log.js';
import { closeIfEmpty, seats } from './seats.js';

const PAGE_LINES = 1000;
const PAGE_CHARACTERS = 200_000;
const MAX_WAITING = 200_000;

interface Send {
  readonly line: Line;
  readonly resolve: (message: ChatMessage) => void;
  readonly reject: (error: unknown) => void;
}

interface Queue {
  readonly sends: Send[];
  latest: Promise<ChatMessage>;
}

/** Gathers the sends that arrive while a channel's commit is under way into its next page. */
export class Outbox {
  private readonly queues = new Map<string, Queue>();
  private waiting = 0;

  constructor(
    private readonly pool: PartitionPool,
    private readonly historySize: number,
  ) {}

  add(channel: string, line: Line): Promise<ChatMessage> {
    if (this.waiting >= MAX_WAITING) {
      const message = `${MAX_WAITING} messages are waiting for the store. Send again once some have been stored.`;
      return Promise.reject(new LobbyError('OVERLOADED', message));
    }
    this.waiting++;
    const queue = this.queues.get(channel);
    const sends = queue?.sends ?? [];
    const latest = new Promise<ChatMessage>((resolve, reject) => {
      sends.push({ line, resolve, reject });
    });
    if (queue) queue.latest = latest;
    else {
      this.queues.set(channel, { sends, latest });
      void this.drain(channel, sends);
    }
    return latest;
  }

  /** Resolves once what has been added so far is stored or refused, for one channel or for all. */
  drained(channel?: string): Promise<unknown> {
    const queues = channel === undefined ? [...this.queues.values()] : [this.queues.get(channel)];
    return Promise.allSettled(queues.map((queue) => queue?.latest));
  }

  // One page a commit: a second could push the first out of the history before anyone had heard it.
  private async drain(channel: string, sends: Send[]): Promise<void> {
    while (sends.length > 0) {
      let count = sends.length;
      try {
        const results = await this.pool.run(channel, (tx) => {
          // The page is chosen again after a conflict, so that the retry also carries newer messages.
          count = pageLength(sends);
          return this.write(tx, sends, count);
        });
        sends.splice(0, count).forEach(({ line, resolve, reject }, at) => {
          const message = results[at];
          if (message) resolve(message);
          else reject(notJoined(channel, line[0]));
        });
      } catch (error) {
        for (const { line, reject } of sends.splice(0, count)) reject(failure(error, line));
      }
      this.waiting -= count;
    }
    this.queues.delete(channel);
  }

  private write(tx: Transaction, sends: Send[], count: number): (ChatMessage | undefined)[] {
    const { key: channel, now } = tx;
    const needsNoSeat = isInbox(channel);
    const { seq } = logOf(tx);
    const lines: Line[] = [];
    const results: (ChatMessage | undefined)[] = [];
    let sent: Map<string, ChatMessage> | undefined;
    for (let at = 0; at < count; at++) {
      const { line } = sends[at]!;
      const key = line[2] === undefined ? undefined : sendKey(line[0], line[2]);
      let message =
        key === undefined ? undefined : (sent ??= sentWithIds(tx, idsOf(sends, count))).get(key);
      if (!message && (needsNoSeat || tx.get(seats, line[0]))) {
        message = toMessage(channel, line, seq + lines.push(line), now);
        if (key !== undefined) sent!.set(key, message);
      }
      results.push(message);
    }
    if (lines.length > 0) {
      append(tx, lines, this.historySize);
      closeIfEmpty(tx);
    }
    return results;
  }
}

function idsOf(sends: readonly Send[], count: number): Set<string | undefined> {
  return new Set(sends.slice(0, count).map(({ line }) => line[2]));
}

function pageLength(sends: readonly Send[]): number {
  const most = Math.min(sends.length, PAGE_LINES);
  let count = 0;
  for (let size = 0; count < most && size < PAGE_CHARACTERS; count++) {
    size += sends[count]!.line[1].length;
  }
  return count;
}

function notJoined(channel: string, playerId: string): LobbyError {
  const message = `${quote(playerId)} is not in ${quote(channel)}. Join it before sending.`;
  return new LobbyError('NOT_JOINED', message);
}

function failure(cause: unknown, line: Line): unknown {
  const isUnknown = cause instanceof LobbyError && cause.code === 'OUTCOME_UNKNOWN';
  if (!isUnknown || line[2] !== undefined) return cause;
  const message =
    'the store did not confirm the message, which may have been sent. Give a send an id to make it safe to repeat.';
  return new LobbyError('OUTCOME_UNKNOWN', message, { cause });
}
