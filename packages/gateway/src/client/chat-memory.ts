import type { ChatPlace, SocialPushes } from '../protocol/social.js';

/** How far each chat channel has been read, so that a new socket neither skips nor repeats. */
export class ChatMemory {
  private readonly places = new Map<string, ChatPlace>();

  hear(event: string, data: unknown): void {
    const { channel, after, epoch, seq } = (data ?? {}) as SocialPushes['chat'] & ChatPlace;
    if (event === 'chat.joined') this.places.set(channel, { channel, after, epoch });
    else if (event === 'chat.ended') this.places.delete(channel);
    else if (event === 'chat') this.places.get(channel)!.after = seq;
  }

  list(): ChatPlace[] {
    return [...this.places.values()];
  }
}
