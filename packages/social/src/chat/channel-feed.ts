import type { Commit, RecordReader, ResyncReason, Subscriber } from '@lobby-sdk/core';
import type { ChannelMembers } from '../channels/membership.js';
import { hasMembership } from '../channels/names.js';
import type { ChatMessage } from './chat.js';
import { logs, readAfter, type Log } from './log.js';
import type { Receiver } from './receiver.js';
import { isSameSeat, seats } from './seats.js';

const MAX_HELD = 10_000;

export interface MemberSource {
  /** Reads who is admitted. It waits, and resolves with nothing, if that failed. */
  membersOf(channel: string): Promise<ChannelMembers | undefined>;
}

interface MessageBatch {
  readonly messages: readonly ChatMessage[];
  /** Set for history, which is for one receiver. */
  readonly to?: Receiver;
  /** Called once it has been delivered, or that has been tried. */
  waiters?: (() => void)[];
}

/** Passes one channel's commits on to this process's listeners. */
export class ChannelFeed implements Subscriber {
  readonly receivers = new Map<string, Receiver>();
  unsubscribe: (() => void) | undefined;
  private seq = 0;
  private epoch: string | undefined;
  /** What waits for the next reading of the members, while one is under way or wanted. */
  private held: MessageBatch[] | undefined;
  private isReviewDue = false;

  constructor(
    private readonly channel: string,
    private readonly memberSource: MemberSource,
  ) {}

  /** Call at the instant of the commit that seated it, with the log as the join saw it. */
  add(receiver: Receiver, log: Log, history: readonly ChatMessage[]): void {
    const earlier = this.receivers.get(receiver.playerId);
    if (this.receivers.size === 0 || this.epoch !== log.epoch) this.seq = log.seq;
    this.epoch = log.epoch;
    receiver.joinedAt = log.seq;
    this.receivers.set(receiver.playerId, receiver);
    earlier?.end('replaced');
    this.dispatch({ messages: history, to: receiver });
  }

  /** Resolves once what has been heard so far is passed on, or one reading of the members has failed. */
  flushed(): Promise<void> | undefined {
    const last = this.held?.at(-1);
    return last && new Promise((resolve) => (last.waiters ??= []).push(resolve));
  }

  /** Ends the listeners of those who are no longer admitted. */
  review(): void {
    this.isReviewDue = true;
    if (!this.held) void this.release((this.held = []));
  }

  onCommit(commit: Commit, records: RecordReader): void {
    if (this.receivers.size === 0) return;
    this.advance(records);
    for (const { table, key } of commit.changes) {
      if (table === seats.name) this.checkSeat(this.receivers.get(key), records);
    }
  }

  onLoad(reason: ResyncReason | undefined, records: RecordReader): void {
    const log = records.get(logs, '');
    const isWhole = reason !== 'rewound' && log && log.epoch === this.epoch;
    if (!isWhole || log.first > this.seq + 1) return this.endAll();
    this.advance(records);
    for (const receiver of this.receivers.values()) this.checkSeat(receiver, records);
  }

  private advance(records: RecordReader): void {
    const log = records.get(logs, '');
    if (!log || log.seq <= this.seq) return;
    const messages = readAfter(records, this.channel, this.seq);
    this.seq = log.seq;
    if (messages.length > 0) this.dispatch({ messages });
  }

  private checkSeat(receiver: Receiver | undefined, records: RecordReader): void {
    if (!receiver) return;
    const seat = records.get(seats, receiver.playerId);
    if (!isSameSeat(seat, receiver.seat)) receiver.end(seat ? 'replaced' : 'left');
  }

  private dispatch(batch: MessageBatch): void {
    if (!hasMembership(this.channel)) return this.deliver(batch);
    if (this.held?.length === MAX_HELD) return this.endAll();
    if (this.held) this.held.push(batch);
    else void this.release((this.held = [batch]));
  }

  // The members are read after the messages were stored, so one sent after a kick cannot reach the
  // kicked player, however late the news of the kick is.
  private async release(held: MessageBatch[]): Promise<void> {
    while ((held.length > 0 || this.isReviewDue) && this.receivers.size > 0) {
      const count = held.length;
      const judged = [...this.receivers.values()];
      this.isReviewDue = false;
      const admitted = await this.memberSource.membersOf(this.channel);
      if (!admitted) {
        this.isReviewDue = true;
        wake(held);
        continue;
      }
      for (const receiver of judged) if (!admitted.has(receiver.playerId)) receiver.end('removed');
      const batches = held.splice(0, count);
      for (const batch of batches) this.deliver(batch);
      wake(batches);
    }
    wake(held);
    this.held = undefined;
  }

  private deliver({ messages, to }: MessageBatch): void {
    if (to) return to.hear(messages);
    const { seq } = messages[0]!;
    for (const receiver of this.receivers.values()) {
      if (seq > receiver.joinedAt) receiver.hear(messages);
    }
  }

  private endAll(): void {
    for (const receiver of this.receivers.values()) receiver.end('behind');
  }
}

function wake(batches: readonly MessageBatch[]): void {
  for (const { waiters } of batches) waiters?.splice(0).forEach((resolve) => resolve());
}
