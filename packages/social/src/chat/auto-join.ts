import { quote } from '@lobby-sdk/core/internal';
import type { Membership } from '../channels/membership.js';
import { channels } from '../channels/names.js';
import type { Chat, ChatConnectOptions, ChatListener } from './chat.js';
import type { ChatPosition, ChatSubscription } from './chat.js';
import type { LocalListeners } from './local-listeners.js';

type Options = Omit<ChatConnectOptions, 'resume'> & { resume: Map<string, ChatPosition> };

/** Keeps one player in the channels that they belong to. */
export class AutoJoin {
  /** A channel that they left, or that another join took over, stays here without a subscription. */
  private readonly joined = new Map<string, ChatSubscription | undefined>();
  private readonly unwatch: () => void;
  private cancelRetry: (() => void) | undefined;
  private running: Promise<void> | undefined;
  private isStale = false;
  private isStopped = false;

  constructor(
    private readonly chat: Pick<Chat, 'join'>,
    private readonly localListeners: LocalListeners,
    private readonly membership: Membership,
    private readonly playerId: string,
    private readonly listener: ChatListener,
    private readonly options: Options,
  ) {
    this.unwatch = membership.watch(playerId, this.refresh);
  }

  get channels(): string[] {
    return [...this.joined.values()].flatMap((subscription) => subscription?.channel ?? []);
  }

  /** For a channel that it has yet to hear of, resolves once it has joined or been refused. */
  reach(channel: string): Promise<void> | undefined {
    return this.joined.has(channel) ? undefined : this.sync().catch(() => {});
  }

  /** Resolves once the joined channels match a reading that began after this call. */
  sync(): Promise<void> {
    this.isStale = true;
    return (this.running ??= this.catchUp());
  }

  stop(): void {
    this.isStopped = true;
    this.unwatch();
    this.cancelRetry?.();
  }

  async close(): Promise<void> {
    this.stop();
    await this.running?.catch(() => {});
    await Promise.all([...this.joined.values()].map((subscription) => subscription?.close()));
  }

  private readonly refresh = (): void => {
    this.sync().catch((cause) => {
      if (this.isStopped || this.cancelRetry) return;
      this.localListeners.report(`follow the channels of ${quote(this.playerId)}`, cause);
      this.cancelRetry = this.localListeners.later(() => {
        this.cancelRetry = undefined;
        this.refresh();
      });
    });
  };

  private async catchUp(): Promise<void> {
    const { playerId, joined } = this;
    try {
      do {
        this.isStale = false;
        const wanted = [channels.inbox(playerId), ...(await this.membership.channelsOf(playerId))];
        if (this.isStopped) return;
        const results = await Promise.allSettled([
          ...[...joined.keys()].filter((name) => !wanted.includes(name)).map(this.drop),
          ...wanted.filter((name) => !joined.has(name)).map(this.add),
        ]);
        for (const result of results) {
          // A refusal means that the membership has changed again, and that will be announced.
          if (result.status === 'rejected' && result.reason?.code !== 'NOT_A_MEMBER') {
            throw result.reason;
          }
        }
      } while (this.isStale);
    } finally {
      this.running = undefined;
    }
  }

  // It starts with the history, so that nothing said between gaining a place and joining is lost.
  private readonly add = async (channel: string): Promise<void> => {
    const { joined, options } = this;
    let isJoined = false;
    let isEnded = false;
    const subscription = await this.chat.join(channel, this.playerId, this.listener, {
      ...(options.resume.get(channel) ?? { after: 0 }),
      onEnd: (reason) => {
        isEnded = true;
        const isDropped = isJoined && !joined.has(channel);
        if (reason === 'removed' || isDropped) joined.delete(channel);
        else joined.set(channel, undefined);
        if (reason === 'removed') this.refresh();
        options.onEnd?.(channel, isDropped ? 'removed' : reason);
      },
    });
    options.resume.delete(channel);
    if (isEnded) return;
    isJoined = true;
    joined.set(channel, subscription);
    options.onJoin?.(subscription);
  };

  private readonly drop = async (channel: string): Promise<void> => {
    const subscription = this.joined.get(channel);
    this.joined.delete(channel);
    await subscription?.close();
  };
}
