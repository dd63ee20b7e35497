import type { Json, PublicLocation, PublicPlayer, PublicTicket, Seat } from 'lobby-sdk';
import type {
  Destination,
  ParamsOf,
  Preferences,
  Pushes,
  Requests,
  ResultOf,
} from '../protocol/messages.js';
import { GatewayError } from './error.js';
import { Link } from './link.js';
import { invalidOption, resolveOptions, type ClientOptions, type ClientStatus } from './options.js';
import { measurePings } from './pings.js';

/** What {@link Client.on} can hear: the gateway's pushes, and the state of the connection. */
export interface ClientEvents extends Pushes {
  /** The connection was lost, resumed or closed. */
  status: ClientStatus;
}

/** What {@link Client.join} takes. */
export interface ClientJoinOptions extends Destination, Preferences {
  /** Aborting it leaves the queue and rejects with `ABORTED`, unless a seat came first. */
  signal?: AbortSignal;
}

/** One player's connection. Every call rejects with a {@link GatewayError}. */
export interface Client {
  /** Who the gateway takes this client for. */
  readonly player: PublicPlayer;
  /** Where the player is, as last pushed: ticket, room, stage, match and how to get into it. */
  readonly location: PublicLocation | null;
  /** Whether it is connected just now. */
  readonly status: ClientStatus;
  /** Why it is `closed`, such as `REPLACED` or `UNAUTHENTICATED`. */
  readonly error: GatewayError | undefined;
  /** The gateway's time in epoch milliseconds, to count down to a deadline by. */
  now(): number;
  /**
   * Queues, and resolves once the player has a seat, through any number of reconnections. If the
   * ticket goes first it rejects with `TICKET_REMOVED` or `TICKET_EXPIRED`. Repeating it is safe.
   */
  join(options?: ClientJoinOptions): Promise<Seat>;
  /** Leaves the queue, a room or a stage. `false` if the player was not there. */
  leave(): Promise<boolean>;
  /** Leaves a running match too. */
  abandon(): Promise<boolean>;
  /** Why the player still waits, or `null` if they do not. */
  explain(): Promise<ResultOf<'explain'>>;
  /** A page of the rooms that can be joined with `join({ roomId })`. */
  listRooms(...query: ParamsOf<'listRooms'>): Promise<ResultOf<'listRooms'>>;
  /** Takes an action in the stage under way, such as `{ type: 'accept' }`. */
  act(...action: ParamsOf<'act'>): Promise<null>;
  /** Runs one of the game's own `calls` on the gateway. */
  call<Result = Json>(name: string, data?: Json): Promise<Result>;
  /** Sends any request of the protocol, such as `party.invite`. */
  request<Method extends keyof Requests>(
    method: Method,
    ...params: ParamsOf<Method>
  ): Promise<ResultOf<Method>>;
  /**
   * Times the round trip to each of the gateway's `regions`, and sends the times with later joins.
   * @returns Milliseconds by region, without the regions that did not answer in three seconds.
   */
  measurePings(): Promise<Record<string, number>>;
  /** Resolves with the location once it passes a test, which may be at once. */
  waitFor(test: (location: PublicLocation) => unknown): Promise<PublicLocation>;
  /** The last `data` of an event, which for a state such as `party` is how it stands now. */
  latest<Event extends keyof Pushes>(event: Event): Pushes[Event] | undefined;
  /**
   * Listens to an event. A listener that throws harms nothing else. Chat that came before the first
   * listener, such as a waiting inbox, is kept for it.
   * @returns The function that unsubscribes.
   */
  on<Event extends keyof ClientEvents>(
    event: Event,
    listener: (data: ClientEvents[Event]) => unknown,
  ): () => void;
  /** Disconnects for good. The player keeps their place for the grace time; `leave` gives it up. */
  close(): void;
}

/**
 * Connects to a gateway, and resolves once the token is accepted and `location` is known. From then
 * on the client reconnects by itself until it is closed.
 * @param url - A `ws:` or `wss:` URL, or several gateways of one lobby to try in turn.
 * @throws `UNAUTHENTICATED`, `UNREACHABLE`, `UNAVAILABLE` or `INVALID_OPTION`.
 */
export async function connect(
  url: string | readonly string[],
  options: ClientOptions,
): Promise<Client> {
  const urls = [url].flat();
  if (urls.length === 0 || !urls.every((each) => /^wss?:\/\//i.test(each))) {
    throw invalidOption('url', 'a ws:// or wss:// URL, or a list of them');
  }
  const client = new GatewayClient(urls, await resolveOptions(options));
  await client.open();
  return client;
}

const MAX_UNHEARD = 1000;

type Listener = (data: never) => unknown;

class GatewayClient implements Client {
  private readonly link: Link;
  private readonly listeners = new Map<string, Set<Listener>>();
  private readonly last = new Map<string, unknown>();
  private readonly unheardChat: unknown[] = [];
  private pings: Record<string, number> | undefined;

  constructor(urls: readonly string[], options: Required<ClientOptions>) {
    this.link = new Link(urls, options, {
      onPush: (event, data) => {
        this.last.set(event, data);
        if (event === 'chat' && !this.listeners.has(event)) {
          if (this.unheardChat.push(data) > MAX_UNHEARD) this.unheardChat.shift();
        }
        this.emit(event, data);
      },
      onStatus: (status) => this.emit('status', status),
    });
  }

  get player(): PublicPlayer {
    return this.link.welcome.player;
  }

  get location(): PublicLocation | null {
    return this.latest('location') ?? null;
  }

  get status(): ClientStatus {
    return this.link.status;
  }

  get error(): GatewayError | undefined {
    return this.link.error;
  }

  open(): Promise<unknown> {
    void this.link.open();
    return this.until(() => this.status === 'online' || undefined);
  }

  now(): number {
    return Date.now() + this.link.skewMs;
  }

  async join({ signal, ...params }: ClientJoinOptions = {}): Promise<Seat> {
    const aborted = (): GatewayError => new GatewayError('ABORTED', 'the join was aborted.');
    if (signal?.aborted) throw aborted();
    const ticket = await this.request('join', { pings: this.pings, ...params });
    let leaving: Promise<boolean> | undefined;
    const abort = (): void => void (leaving = this.leave().catch(() => false));
    if (!signal?.aborted) signal?.addEventListener('abort', abort);
    else if (this.location?.state === 'queued') abort();
    try {
      const seat = await this.until(() => seatOf(ticket, this.location));
      // The seat crossed the abort on the wire, and has been given up.
      if (leaving && (await leaving)) throw aborted();
      return seat;
    } catch (error) {
      throw signal?.aborted ? aborted() : error;
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  leave(): Promise<boolean> {
    return this.request('leave');
  }

  abandon(): Promise<boolean> {
    return this.request('abandon');
  }

  explain(): Promise<ResultOf<'explain'>> {
    return this.request('explain');
  }

  listRooms(...query: ParamsOf<'listRooms'>): Promise<ResultOf<'listRooms'>> {
    return this.request('listRooms', ...query);
  }

  act(...action: ParamsOf<'act'>): Promise<null> {
    return this.request('act', ...action);
  }

  call<Result>(name: string, data?: Json): Promise<Result> {
    return this.request('call', { name, data }) as Promise<Result>;
  }

  request<Method extends keyof Requests>(
    method: Method,
    ...[params]: ParamsOf<Method>
  ): Promise<ResultOf<Method>> {
    return this.link.request(method, params) as Promise<ResultOf<Method>>;
  }

  async measurePings(): Promise<Record<string, number>> {
    this.pings = await measurePings(this.link.welcome.regions);
    return { ...this.pings };
  }

  waitFor(test: (location: PublicLocation) => unknown): Promise<PublicLocation> {
    return this.until(() => (this.location && test(this.location) ? this.location : undefined));
  }

  latest<Event extends keyof Pushes>(event: Event): Pushes[Event] | undefined {
    return this.last.get(event) as Pushes[Event] | undefined;
  }

  on(event: string, listener: Listener): () => void {
    const own: Listener = (data) => listener(data);
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(own));
    if (event === 'chat')
      for (const message of this.unheardChat.splice(0)) this.emit(event, message);
    return () => void listeners.delete(own);
  }

  close(): void {
    this.link.close(new GatewayError('CLOSED', 'the client was closed. Connect again.'));
  }

  private emit(event: string, data: unknown): void {
    for (const listener of [...(this.listeners.get(event) ?? [])]) {
      (async () => listener(data as never))().catch(console.error);
    }
  }

  /** Asks `find` now and after each change, until it gives something, throws, or the client closes. */
  private until<Found>(find: () => Found | undefined): Promise<Found> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        try {
          const found = find();
          if (found !== undefined) resolve(found);
          else if (this.error) reject(this.error);
          else return;
        } catch (error) {
          reject(error);
        }
        for (const stop of stops) stop();
      };
      const stops = [this.on('location', check), this.on('status', check)];
      check();
    });
  }
}

function seatOf({ id: ticketId }: PublicTicket, location: PublicLocation | null): Seat | undefined {
  const { ticket, room, match, reason } = location ?? {};
  if (ticket?.id === ticketId) return room && { ticketId, roomId: room.id, mode: room.mode };
  // The whole match went by before this client heard of it.
  if (match && !ticket) return { ticketId, roomId: match.roomId, mode: match.mode };
  throw new GatewayError(
    reason === 'expired' ? 'TICKET_EXPIRED' : 'TICKET_REMOVED',
    `the ticket was removed before it got a seat (${reason ?? 'replaced'}). Join again to keep waiting.`,
    { reason },
  );
}
