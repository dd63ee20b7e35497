import type { Server } from 'node:http';
import type { Server as SecureServer } from 'node:https';
import {
  clockSchema,
  contractSchema,
  functionSchema,
  idSchema,
  systemClock,
  type Clock,
  type Json,
  type LobbyError,
  type Player,
} from '@lobby-sdk/core';
import type { Chat, Clans, Conduct, Finder, Friends, Parties, Voice } from '@lobby-sdk/social';
import type { Lobby } from 'lobby-sdk';
import type { Ladder } from 'lobby-sdk/ratings';
import type { Rematch, ServerPool, Summaries } from 'lobby-sdk/stages';
import { z } from 'zod';

/** What one socket may cost. Each is far above what a game's menus need. */
export interface GatewayLimits {
  /**
   * The largest message from a client. A larger one closes the socket.
   * @defaultValue 16384
   */
  maxFrameBytes?: number;
  /**
   * The steady rate of requests from one socket. Past it they fail with `RATE_LIMITED`, and a socket
   * that goes on regardless is closed.
   * @defaultValue 20
   */
  requestsPerSecond?: number;
  /**
   * How many requests may come at once.
   * @defaultValue 100
   */
  requestBurst?: number;
  /**
   * How long a socket has from opening until its `hello` is answered.
   * @defaultValue 10000
   */
  authTimeoutMs?: number;
  /**
   * How much may wait to be sent to a client before it is dropped. It resumes when it reconnects.
   * @defaultValue 1048576
   */
  maxBufferedBytes?: number;
  /**
   * How many sockets may be open. More are refused with HTTP 503.
   * @defaultValue 100000
   */
  maxConnections?: number;
}

/** The services that clients may reach besides the lobby. The gateway closes none of them. */
export interface GatewayParts {
  /** Adds the `party.` requests and pushes. */
  parties?: Parties;
  /** Adds the `clan.` requests and pushes. */
  clans?: Clans;
  /** Adds the `friends.` requests and pushes, and shows connected players as present. */
  friends?: Friends;
  /** Adds the `finder.` requests and pushes. */
  finder?: Finder;
  /** Adds the `chat.` requests, and keeps each player in the channels that they belong to. */
  chat?: Chat;
  /** Adds the `voice.` requests. */
  voice?: Voice<unknown>;
  /** Adds the `conduct.` requests and pushes. */
  conduct?: Conduct;
  /** Shows players their own rank and its changes. It must be among the lobby's `plugins`. */
  ladder?: Ladder;
  /** Gives players their own join tokens, by `servers.token`. */
  servers?: ServerPool;
  /** Lets players read the summaries of their own matches. */
  summaries?: Summaries;
  /** Adds `rematch.choose`, and pushes the votes in `location.plugins.rematch`. */
  rematch?: Rematch;
}

/** Where a gateway listens, whom it lets in, and what its clients may reach. */
export interface GatewayOptions<Data = unknown> extends GatewayParts {
  /** The server whose upgrade requests to take. The gateway neither starts nor closes it. */
  server: Server | SecureServer;
  /** The lobby that clients queue in. The gateway never closes it. */
  lobby: Lobby<Data>;
  /**
   * Says whose token this is, or returns nothing to refuse it. It runs on each connection, and is the
   * only source of a player's id, name and rating. Throwing means "try again later".
   */
  authenticate: (
    token: string,
  ) => Player<Data> | undefined | null | Promise<Player<Data> | undefined | null>;
  /**
   * The URL path to serve. Other paths are left to the server's other `upgrade` listeners.
   * @defaultValue `/`
   */
  path?: string;
  /**
   * How long a player keeps their place after their socket closes or this gateway is killed.
   * @defaultValue the lobby's `reconnectMs`
   */
  graceMs?: number;
  /**
   * Whether a player who is gone for the grace time also abandons their running match. Set it when
   * the game itself is played through the gateway.
   * @defaultValue false, since many clients close the socket once they have their game server
   */
  abandonOnDisconnect?: boolean;
  /** An HTTP URL in each region, for clients to time. Their pings to other regions are ignored. */
  regions?: Record<string, string>;
  /**
   * The game's own requests, by name. `data` is whatever JSON the client sent, so check it. The
   * client gets what is returned, or a `LobbyError` that is thrown.
   */
  calls?: Record<string, (player: Player<Data>, data: Json | undefined) => unknown>;
  /** Limits on each socket. */
  limits?: GatewayLimits;
  /**
   * How often each socket is pinged. One that stays silent until the next ping is dropped.
   * @defaultValue 15000
   */
  heartbeatMs?: number;
  /**
   * Hears failures that a client was told only the outline of.
   * @defaultValue a process warning
   */
  onError?: (error: LobbyError) => void;
  /**
   * The source of time for limits and heartbeats.
   * @defaultValue real time
   */
  clock?: Clock;
}

type Call = NonNullable<GatewayOptions['calls']>[string];

export const onErrorSchema = functionSchema<(error: LobbyError) => void>().default(
  () => (error: LobbyError) => process.emitWarning(error),
);

export const optionsSchema = z.strictObject({
  server: contractSchema<Server>('server from node:http', 'on', 'off', 'closeAllConnections'),
  lobby: contractSchema<Lobby>('lobby', 'connect', 'enqueue', 'locate'),
  authenticate: functionSchema<GatewayOptions['authenticate']>(),
  parties: contractSchema<Parties>('result of createParties', 'setReady').optional(),
  clans: contractSchema<Clans>('result of createClans', 'setRole').optional(),
  friends: contractSchema<Friends>('result of createFriends', 'watchPresence').optional(),
  finder: contractSchema<Finder>('result of createFinder', 'post').optional(),
  chat: contractSchema<Chat>('result of createChat', 'sendDirect').optional(),
  voice: contractSchema<Voice<unknown>>('result of createVoice', 'recheck').optional(),
  conduct: contractSchema<Conduct>('result of createConduct', 'commend').optional(),
  ladder: contractSchema<Ladder>('ladder', 'rankChangeOf').optional(),
  servers: contractSchema<ServerPool>('server pool', 'token').optional(),
  summaries: contractSchema<Summaries>('result of summaries', 'get').optional(),
  rematch: contractSchema<Rematch>('result of rematch', 'choose').optional(),
  path: z.string().startsWith('/').default('/'),
  graceMs: z.number().min(0).optional(),
  abandonOnDisconnect: z.boolean().optional(),
  regions: z.record(idSchema, z.url({ protocol: /^https?$/ })).optional(),
  calls: z.record(idSchema, functionSchema<Call>()).default({}),
  limits: z
    .strictObject({
      maxFrameBytes: z.int().positive().default(16_384),
      requestsPerSecond: z.number().positive().default(20),
      requestBurst: z.int().positive().default(100),
      authTimeoutMs: z.number().positive().default(10_000),
      maxBufferedBytes: z.int().positive().default(1_048_576),
      maxConnections: z.int().positive().default(100_000),
    })
    .prefault({}),
  heartbeatMs: z.number().positive().default(15_000),
  onError: onErrorSchema,
  clock: clockSchema.default(() => systemClock),
});

export type Settings = z.output<typeof optionsSchema>;
