import type { Duplex } from 'node:stream';
import { copyJson, idSchema, LobbyError, parseInput, quote, type Player } from '@lobby-sdk/core';
import type { Connection, PublicPlayer } from 'lobby-sdk';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import type { Settings } from '../gateway/options.js';
import type { Handler, Part } from '../parts/part.js';
import { toWireError } from '../protocol/errors.js';
import { PROTOCOL_VERSION, type CloseReason } from '../protocol/frames.js';
import { identify } from '../protocol/identify.js';
import type { Pushes, Welcome } from '../protocol/messages.js';
import type { ChatPlace } from '../protocol/social.js';
import { Peer, type PeerListener } from '../sockets/peer.js';
import type { LocationFeed } from './location-feed.js';
import type { Tracker } from './tracker.js';

/** What the sessions of one gateway share. */
export interface Services {
  readonly settings: Settings;
  readonly report: (cause: unknown) => void;
  readonly feed: LocationFeed;
  readonly parts: readonly Part[];
  readonly handlers: ReadonlyMap<string, Handler>;
  /** Every session, until its socket has ended and the lobby has been told. */
  readonly sessions: Set<Session>;
  /** The session of each connected player. */
  readonly players: Map<string, Session>;
}

const frameSchema = z.object({
  id: z.int(),
  method: z.unknown().optional(),
  params: z.unknown().optional(),
});
type Frame = z.output<typeof frameSchema>;

const versionSchema = z.object({ version: z.literal(PROTOCOL_VERSION) });
const helloSchema = z.object({
  token: z.string(),
  chat: z
    .array(z.object({ channel: z.string(), after: z.int().min(0), epoch: idSchema.optional() }))
    .max(64)
    .default([]),
});
const identitySchema = z.object({
  id: idSchema,
  name: idSchema.optional(),
  platform: idSchema.optional(),
});

let opened = 0;

/** One client, from its `hello` until its socket ends. */
export class Session implements PeerListener {
  /** Both are set before any request is handled. */
  player!: Player;
  tracker!: Tracker;
  /** How far the client had read each chat channel on its last socket. */
  chatPlaces: readonly ChatPlace[] = [];
  isReplaced = false;
  private readonly stops: (() => unknown)[] = [];
  private readonly peer: Peer;
  private readonly serial = opened++;
  private phase: 'new' | 'greeting' | 'ready' = 'new';
  /** Requests that were sent without waiting for the reply to `hello`. */
  private early: Frame[] = [];
  private connecting: Promise<Connection> | undefined;
  private ended: Promise<unknown> | undefined;

  constructor(
    private readonly services: Services,
    socket: WebSocket,
    stream: Duplex,
  ) {
    this.peer = new Peer(services.settings, socket, stream, this);
  }

  push<Event extends keyof Pushes>(event: Event, data: Pushes[Event]): void {
    if (this.peer.isOpen) this.peer.send(JSON.stringify({ event, data }));
  }

  async close(reason: CloseReason): Promise<void> {
    this.peer.close(reason);
    await Promise.all([this.ended, this.peer.gone()]);
  }

  onText(text: string, isWithinRate: boolean): void {
    const frame = parseFrame(text);
    if (!frame) this.peer.close('BAD_FRAME');
    else if (!isWithinRate) this.fail(frame, this.rateLimited());
    else if (this.phase === 'ready') void this.answer(frame);
    else if (this.phase === 'greeting') this.early.push(frame);
    else void this.greet(frame);
  }

  onEnd(): void {
    const { players, sessions, report } = this.services;
    if (this.player && players.get(this.player.id) === this) players.delete(this.player.id);
    this.tracker?.stop();
    // A failed `connecting` was answered as a failed hello, and left nothing to close.
    const left = this.connecting?.then(
      (connection) => connection.close(),
      () => {},
    );
    const stopped = this.stops.map((stop) => Promise.resolve().then(stop).catch(report));
    this.ended = Promise.all([left, ...stopped]).then(() => sessions.delete(this));
  }

  private async greet(frame: Frame): Promise<void> {
    this.phase = 'greeting';
    try {
      const player = await this.signIn(frame);
      if (!player || !this.peer.isOpen) return;
      const { heartbeatMs, regions = {}, clock } = this.services.settings;
      const location = this.tracker.pushTo((text) => this.peer.send(text));
      const welcome: Welcome = { player, location, now: clock.now(), heartbeatMs, regions };
      this.peer.send(JSON.stringify({ id: frame.id, result: welcome }));
      this.peer.admit();
      this.phase = 'ready';
      for (const part of this.services.parts) this.stops.push(...(part.follow?.(this) ?? []));
      for (const early of this.early.splice(0)) void this.answer(early);
    } catch (error) {
      const code = this.fail(frame, error);
      const isFinal = code === 'UNAUTHENTICATED' || code === 'UNSUPPORTED_VERSION';
      this.peer.close(isFinal ? code : 'UNAVAILABLE');
    }
  }

  private async signIn({ method, params }: Frame): Promise<PublicPlayer | undefined> {
    const { settings, feed, players } = this.services;
    if (method !== 'hello') {
      throw new LobbyError('UNAUTHENTICATED', 'the first request must be "hello", with a token.');
    }
    parseInput(versionSchema, params, 'params', 'UNSUPPORTED_VERSION');
    const { token, chat } = parseInput(helloSchema, params, 'params', 'UNAUTHENTICATED');
    const found = await identify(settings.authenticate, token);
    const player = parseInput(identitySchema, found, 'authenticate()', 'AUTHENTICATE_FAILED');
    // A slow `authenticate` must not let an older socket push out a newer one.
    if (this.serial < (players.get(player.id)?.serial ?? 0)) this.replace();
    if (!this.peer.isOpen) return undefined;

    this.player = copyJson(found);
    this.chatPlaces = chat;
    this.connecting = settings.lobby.connect(player.id, {
      graceMs: settings.graceMs,
      abandon: settings.abandonOnDisconnect,
      onReplaced: () => this.replace(),
    });
    // Only now, so that the lobby hears of the new connection before the end of the old.
    players.get(player.id)?.replace();
    players.set(player.id, this);
    this.tracker = feed.track(player.id);
    await Promise.all([this.connecting, this.tracker.caughtUp()]);
    return player;
  }

  private replace(): void {
    this.isReplaced = true;
    this.peer.close('REPLACED');
  }

  private async answer(frame: Frame): Promise<void> {
    if (!this.peer.isOpen) return;
    try {
      const handler = this.services.handlers.get(frame.method as string);
      if (!handler) throw unknownMethod(frame.method);
      const result = (await handler(this, frame.params ?? {})) ?? null;
      this.peer.send(JSON.stringify({ id: frame.id, result }));
    } catch (error) {
      this.fail(frame, error);
    }
  }

  private fail({ id }: Frame, thrown: unknown): string {
    const error = toWireError(thrown, this.services.report, this.player?.id);
    this.peer.send(JSON.stringify({ id, error }));
    return error.code;
  }

  private rateLimited(): LobbyError {
    const { requestsPerSecond } = this.services.settings.limits;
    const message = `over ${requestsPerSecond} requests a second were sent. Slow down.`;
    return new LobbyError('RATE_LIMITED', message);
  }
}

function parseFrame(text: string): Frame | undefined {
  try {
    return frameSchema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

function unknownMethod(method: unknown): LobbyError {
  const name = typeof method === 'string' ? quote(method) : 'without a name';
  const message = `this gateway has no method ${name}. Check its spelling, and that the gateway was given the part that it belongs to.`;
  return new LobbyError('UNKNOWN_METHOD', message);
}
