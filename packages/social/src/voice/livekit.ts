import { parseOptions } from '@lobby-sdk/core/internal';
import { AccessToken, RoomServiceClient, TrackSource, TwirpError } from 'livekit-server-sdk';
import { z } from 'zod';
import { MINUTE_MS } from '../part/durations.js';
import type { VoiceProvider } from './provider.js';

const TOKEN_TTL_SECONDS = 60;
// The server hands connected clients fresh tokens of its own, which last ten minutes.
const REENTRY_MS = 10 * MINUTE_MS;
/** `ParticipantInfo.Kind.STANDARD`. Recorders and agents are of other kinds, and are let be. */
const PERSON = 0;
const PLAIN_ID = /^[\w-]+$/;

/** How to reach a LiveKit server, and sign tokens for it. */
export interface LiveKitOptions {
  /** The address that clients connect to, such as `wss://voice.example.com`. */
  url: string;
  /** Names the key that signs tokens. */
  apiKey: string;
  /** Signs tokens. It never leaves the process. */
  apiSecret: string;
  /**
   * Where this process reaches the server's API.
   * @defaultValue `url`
   */
  apiUrl?: string;
}

/** The two arguments of `room.connect` in LiveKit's client SDKs. */
export interface LiveKitCredentials {
  /** The server's address. */
  url: string;
  /** Good for one room, and for a minute. */
  token: string;
}

const urlSchema = z.url({ protocol: /^(wss?|https?)$/ });
const liveKitSchema = z.strictObject({
  url: urlSchema,
  apiKey: z.string().min(1),
  apiSecret: z.string().min(1),
  apiUrl: urlSchema.optional(),
});

/**
 * Carries voice on a LiveKit server. Players may publish a microphone and nothing else. A player's
 * identity there is their id, quoted as JSON unless it is only letters, digits, `-` and `_`.
 */
export function liveKit(options: LiveKitOptions): VoiceProvider<LiveKitCredentials> {
  const { url, apiKey, apiSecret, apiUrl } = parseOptions(
    liveKitSchema,
    options,
    'liveKit options',
  );
  const service = new RoomServiceClient(apiUrl ?? url, apiKey, apiSecret);
  return {
    reentryMs: REENTRY_MS,

    async authorize(room, { playerId, canSpeak }) {
      const identity = identityOf(playerId);
      const token = new AccessToken(apiKey, apiSecret, { identity, ttl: TOKEN_TTL_SECONDS });
      token.addGrant({ room, roomJoin: true, ...permissionFor(canSpeak) });
      return { url, token: await token.toJwt() };
    },

    async participants(room) {
      const present = await service.listParticipants(room).catch(ignoreAbsent);
      return (present ?? [])
        .filter(({ kind }) => kind === PERSON)
        .map(({ identity, permission }) => ({
          playerId: playerIdOf(identity),
          canSpeak: permission?.canPublish ?? true,
        }));
    },

    async update(room, { playerId, canSpeak }) {
      await service
        .updateParticipant(room, identityOf(playerId), { permission: permissionFor(canSpeak) })
        .catch(ignoreAbsent);
    },

    async remove(room, playerId) {
      // Left out, it is a minute ahead, which would also shut out a player who may come back.
      const revokeTokenTs = BigInt(Math.floor(Date.now() / 1000));
      await service
        .removeParticipant(room, identityOf(playerId), { revokeTokenTs })
        .catch(ignoreAbsent);
    },
  };
}

// Data packets are off, since they would be a chat that no filter or penalty reaches.
const permissionFor = (canSpeak: boolean) => ({
  canSubscribe: true,
  canPublish: canSpeak,
  canPublishData: false,
  canPublishSources: [TrackSource.MICROPHONE],
});

const identityOf = (playerId: string): string =>
  PLAIN_ID.test(playerId) ? playerId : JSON.stringify(playerId);

const playerIdOf = (identity: string): string =>
  identity.startsWith('"') ? (JSON.parse(identity) as string) : identity;

function ignoreAbsent(error: unknown): undefined {
  if (error instanceof TwirpError && error.code === 'not_found') return undefined;
  throw error;
}
