import { RateLimit, rateLimited } from '@lobby-sdk/core/internal';
import type { Voice } from '@lobby-sdk/social';
import type { Settings } from '../gateway/options.js';
import { aChannel } from '../protocol/params.js';
import { requireAdmitted } from './named-channels.js';
import { asSelf, handle, type Part, type Under } from './part.js';

// A room is checked with the provider for minutes after a join, and each new party is a new room.
const JOINS = { burst: 30, perSecond: 0.2 };

export function voicePart(voice: Voice<unknown>, settings: Settings): Part<Under<'voice'>> {
  const gate = settings.namedChannels.voice ?? (() => false);
  const joins = new RateLimit(JOINS, settings.clock);
  return {
    handlers: {
      'voice.channels': asSelf((id) => voice.channels(id)),
      'voice.join': handle(aChannel, async ({ player }, { channel }) => {
        await requireAdmitted(gate, player, channel);
        const waitMs = joins.take(player.id);
        if (waitMs > 0) throw rateLimited('voice channels were joined too often', waitMs);
        return voice.join(channel, player.id);
      }),
      'voice.leave': handle(aChannel, ({ player }, { channel }) => voice.leave(channel, player.id)),
    },
    close: () => joins.close(),
  };
}
