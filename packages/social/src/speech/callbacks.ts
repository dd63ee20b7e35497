import { LobbyError, Refusal } from '@lobby-sdk/core';
import { messageOf, wordingOf } from '@lobby-sdk/core/internal';
import type { ChannelSources, GroupSource } from '../channels/membership.js';
import type { PartSettings } from '../part/wiring.js';

/**
 * The error for a caller whose request the game's own code threw on. Only a `Refusal` was written
 * for players: anything else may quote a connection string, and is marked as internal.
 * @param code - For a throw that has no code of its own.
 * @param failure - What the message starts with.
 */
export function callbackError(cause: unknown, code: string, failure: string): LobbyError {
  if (cause instanceof Refusal) return cause as Refusal;
  const options = { cause, kind: 'internal' } as const;
  return cause instanceof LobbyError
    ? new LobbyError(cause.code, wordingOf(cause), { ...options, details: cause.details })
    : new LobbyError(code, `${failure}: ${messageOf(cause)}`, options);
}

/** Applies {@link callbackError} to the sources of parties and clans, which may be the game's own. */
export function guardSources(settings: ChannelSources & PartSettings): ChannelSources {
  return {
    get lobby() {
      return settings.lobby ?? settings.wiring.lobbies;
    },
    get parties() {
      return settings.parties && guard(settings.parties);
    },
    get clans() {
      return settings.clans && guard(settings.clans);
    },
  };
}

function guard(source: GroupSource): GroupSource {
  const read = (method: 'get' | 'of') => async (id: string) => {
    try {
      return await source[method](id);
    } catch (cause) {
      throw callbackError(cause, 'GROUP_SOURCE_FAILED', `${method} of a group source failed`);
    }
  };
  return {
    get: read('get'),
    of: read('of'),
    watchPlayer: (playerId, listener) => source.watchPlayer(playerId, listener),
  };
}
