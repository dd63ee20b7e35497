import type { Voice } from '@lobby-sdk/social';
import { aChannel } from '../protocol/params.js';
import { asSelf, handle, type Part, type Under } from './part.js';

export function voicePart(voice: Voice<unknown>): Part<Under<'voice'>> {
  return {
    handlers: {
      'voice.channels': asSelf((id) => voice.channels(id)),
      'voice.join': handle(aChannel, ({ player }, { channel }) => voice.join(channel, player.id)),
      'voice.leave': handle(aChannel, ({ player }, { channel }) => voice.leave(channel, player.id)),
    },
  };
}
