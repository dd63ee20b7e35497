import type { Parties } from '@lobby-sdk/social';
import { publicView } from 'lobby-sdk';
import { z } from 'zod';
import type { Settings } from '../gateway/options.js';
import { aGroup, aMode, nothing } from '../protocol/params.js';
import { groupHandlers } from './groups.js';
import { destinationSchema, preferencesSchema, shown, withPreferences } from './lobby.js';
import { handle, type Part, type Under } from './part.js';

export function partiesPart(parties: Parties, settings: Settings): Part<Under<'party'>> {
  return {
    handlers: {
      ...groupHandlers('party', parties),
      'party.create': handle(aMode.extend(preferencesSchema.shape), ({ player }, given) =>
        parties.create(withPreferences(settings, player, given), { mode: given.mode }),
      ),
      'party.accept': handle(aGroup.extend(preferencesSchema.shape), ({ player }, given) =>
        parties.accept(withPreferences(settings, player, given), given.groupId),
      ),
      'party.update': handle(preferencesSchema, ({ player }, given) =>
        parties.update(withPreferences(settings, player, given)),
      ),
      'party.setReady': handle(z.strictObject({ ready: z.boolean() }), ({ player }, { ready }) =>
        parties.setReady(player.id, ready),
      ),
      'party.setMode': handle(aMode, ({ player }, { mode }) => parties.setMode(player.id, mode)),
      'party.queue': handle(destinationSchema, async (session, destination) => {
        const { id } = session.player;
        return publicView(await shown(session, parties.queue(id, destination)), id);
      }),
      'party.unqueue': handle(nothing, (session) =>
        shown(session, parties.unqueue(session.player.id)),
      ),
    },
    follow(session) {
      const { id } = session.player;
      let isReady = false;
      return [
        parties.watchPlayer(id, (party) => {
          isReady = party?.members.find((member) => member.id === id)?.ready ?? false;
          session.push('party', party ?? null);
        }),
        parties.watchInvites(id, (invites) => session.push('party.invites', invites)),
        // Or the leader could queue a player who has gone.
        () => isReady && !session.isReplaced && parties.setReady(id, false).catch(() => {}),
      ];
    },
  };
}
