import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { idSchema, jsonSchema, parseInput, parseOptions, type Json } from '@lobby-sdk/core';
import { WebSocketServer } from 'ws';
import { partsOf } from '../parts/all.js';
import type { Handler } from '../parts/part.js';
import { reporterFor } from '../protocol/errors.js';
import { LocationFeed } from '../sessions/location-feed.js';
import { Session, type Services } from '../sessions/session.js';
import { optionsSchema, type GatewayOptions } from './options.js';

/** One process's WebSocket endpoint. Run as many as you like on one lobby. */
export interface Gateway {
  /** How many players are connected to this process. */
  readonly playerCount: number;
  /**
   * Pushes the game's own JSON to a player, as the event `message`.
   * @returns `false` if they are not connected to this process, and so got nothing.
   */
  send(playerId: string, data: Json): boolean;
  /**
   * Closes a player's socket on this process and tells their client not to reconnect. Their grace
   * time starts.
   * @returns Whether they were connected here.
   */
  kick(playerId: string): boolean;
  /** Pushes a player's location again if it differs. Call it when a plugin of yours changes it. */
  refresh(playerId: string): void;
  /** Closes every socket. Players keep their places for the grace time, to resume elsewhere. */
  close(): Promise<void>;
}

const messageSchema = jsonSchema(1_048_576);

/**
 * Serves a lobby to game clients over WebSockets.
 *
 * @example
 * ```ts
 * import { createServer } from 'node:http';
 * import { createGateway } from '@lobby-sdk/gateway';
 * import { createLobby } from 'lobby-sdk';
 *
 * const sessions = new Map([['a-secret-token', { id: 'ada' }]]);
 * const server = createServer();
 * const lobby = createLobby({ capacity: 2 });
 * createGateway({ server, lobby, authenticate: (token) => sessions.get(token) });
 * ```
 * @throws `INVALID_OPTION`, naming the option that is wrong.
 */
export function createGateway<Data = unknown>(options: GatewayOptions<Data>): Gateway {
  const settings = parseOptions(optionsSchema, options, 'createGateway');
  const { server, limits } = settings;
  const report = reporterFor(settings.onError);
  const players = new Map<string, Session>();
  const sessions = new Set<Session>();
  const feed = new LocationFeed(settings.lobby);
  const parts = partsOf({ settings, report, feed, players });
  const handlers = new Map(parts.flatMap((part) => Object.entries<Handler>(part.handlers)));
  const services: Services = { settings, report, feed, parts, handlers, sessions, players };
  const sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    autoPong: false,
    maxPayload: limits.maxFrameBytes,
  });

  function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (request.url!.split('?')[0] !== settings.path) {
      if (server.listenerCount('upgrade') === 1) refuse(stream, '404 Not Found');
    } else if (sessions.size >= limits.maxConnections) refuse(stream, '503 Service Unavailable');
    else {
      sockets.handleUpgrade(request, stream, head, (socket) =>
        sessions.add(new Session(services, socket, stream)),
      );
    }
  }
  server.on('upgrade', upgrade);

  let closing: Promise<void> | undefined;
  async function close(): Promise<void> {
    server.off('upgrade', upgrade);
    feed.close();
    for (const part of parts) part.unsubscribes?.forEach((unsubscribe) => unsubscribe());
    await Promise.all([...sessions].map((session) => session.close('GOING_AWAY')));
  }

  const sessionOf = (playerId: string): Session | undefined =>
    players.get(parseInput(idSchema, playerId, 'playerId'));
  return {
    get playerCount() {
      return players.size;
    },
    send(playerId, data) {
      const message = parseInput(messageSchema, data, 'data');
      const session = sessionOf(playerId);
      session?.push('message', message);
      return session !== undefined;
    },
    kick: (playerId) => sessionOf(playerId)?.close('KICKED') !== undefined,
    refresh: (playerId) => sessionOf(playerId)?.tracker.refresh(),
    close: () => (closing ??= close()),
  };
}

function refuse(stream: Duplex, status: string): void {
  stream.on('error', () => {});
  stream.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
}
