import { setImmediate } from 'node:timers/promises';
import { systemClock, type Player } from '@lobby-sdk/core';
import { publicView, type Lobby, type PublicLocation } from 'lobby-sdk';
import type { Settings } from '../gateway/options.js';

const RETRY_MS = 500;
/** News of who else is in the room is gathered for this long, or filling it would cost its size cubed. */
const ROOM_NEWS_MS = 50;

/**
 * Keeps each connected player's location pushed. Events only say whose to read again, so a client
 * never has to piece its state together, and missing one costs nothing.
 */
export class LocationFeed {
  readonly lobby: Lobby;
  readonly trackers = new Map<string, Tracker>();
  private readonly rooms = new Map<string, { members: Set<Tracker>; hasNews: boolean }>();
  private turn: Promise<void> | undefined;
  private readonly unsubscribes: (() => void)[];

  constructor({ lobby }: Settings) {
    this.lobby = lobby;
    const refreshAll = ({ players }: { players: readonly Player[] }): void => {
      for (const { id } of players) this.refresh(id);
    };
    this.unsubscribes = [
      lobby.on('ticket:queued', refreshAll),
      lobby.on('ticket:seated', (ticket) => {
        this.noteRoom(ticket.roomId);
        for (const { id } of ticket.players) this.trackers.get(id)?.enter(ticket.roomId);
        refreshAll(ticket);
      }),
      lobby.on('ticket:removed', (ticket) => {
        this.noteRoom(ticket.roomId);
        refreshAll(ticket);
      }),
      lobby.on('stage:changed', ({ playerIds }) => playerIds.forEach((id) => this.refresh(id))),
      ...(['started', 'launched', 'released', 'finished', 'cancelled'] as const).map((change) =>
        lobby.on(`match:${change}`, refreshAll),
      ),
      lobby.on('player:abandoned', async ({ matchId }) => {
        if (this.rooms.size > 0) this.noteRoom((await lobby.getMatch(matchId))?.roomId);
      }),
      lobby.on('player:disconnected', ({ playerId }) => this.refresh(playerId)),
      lobby.on('player:reconnected', ({ playerId }) => this.refresh(playerId)),
      lobby.on('resync', () => this.trackers.forEach((tracker) => tracker.refresh())),
    ];
  }

  /** Players who fill a room in one turn of the event loop then each get one push, not several. */
  readonly endOfTurn = (): Promise<void> =>
    (this.turn ??= setImmediate().then(() => (this.turn = undefined)));

  track(playerId: string): Tracker {
    const tracker = new Tracker(this, playerId);
    this.trackers.set(playerId, tracker);
    tracker.start();
    return tracker;
  }

  refresh(playerId: string): void {
    this.trackers.get(playerId)?.refresh();
  }

  move(tracker: Tracker, from: string | undefined, to: string | undefined): void {
    const left = from === undefined ? undefined : this.rooms.get(from);
    if (left?.members.delete(tracker) && left.members.size === 0) this.rooms.delete(from!);
    if (to === undefined) return;
    if (!this.rooms.has(to)) this.rooms.set(to, { members: new Set(), hasNews: false });
    this.rooms.get(to)!.members.add(tracker);
  }

  noteRoom(roomId: string | undefined): void {
    const room = roomId === undefined ? undefined : this.rooms.get(roomId);
    if (!room) return;
    for (const member of room.members) member.isStale = true;
    if (room.hasNews) return;
    room.hasNews = true;
    systemClock.schedule(ROOM_NEWS_MS + room.members.size, () => {
      room.hasNews = false;
      for (const member of room.members) if (member.isStale) member.refresh();
    });
  }

  close(): void {
    for (const unsubscribe of this.unsubscribes) unsubscribe();
  }
}

/** Reads one player's location, one read at a time, and pushes it when it differs. */
export class Tracker {
  /** Whether their room has changed since the last read began. */
  isStale = false;
  private roomId: string | undefined;
  /** The last location read, as JSON. */
  private text = 'null';
  private send: ((text: string) => void) | undefined;
  private reading: Promise<void> | undefined;
  private next: Promise<void> | undefined;
  private isStopped = false;

  constructor(
    private readonly feed: LocationFeed,
    private readonly playerId: string,
  ) {}

  start(): void {
    this.reading = this.read();
  }

  refresh(): void {
    this.next ??= this.reading!.then(this.feed.endOfTurn).then(() => {
      this.next = undefined;
      return (this.reading = this.read());
    });
  }

  /** Resolves once every change to the player that was heard so far has been pushed. */
  caughtUp(): Promise<void> {
    return this.next ?? this.reading!;
  }

  /** Starts to push, and gives the location that the pushes follow on from. */
  pushTo(send: (text: string) => void): PublicLocation | null {
    this.send = send;
    return JSON.parse(this.text) as PublicLocation | null;
  }

  enter(roomId: string | undefined): void {
    if (roomId === this.roomId) return;
    this.feed.move(this, this.roomId, roomId);
    this.roomId = roomId;
  }

  stop(): void {
    this.isStopped = true;
    this.enter(undefined);
    if (this.feed.trackers.get(this.playerId) === this) this.feed.trackers.delete(this.playerId);
  }

  private async read(): Promise<void> {
    const { feed, playerId } = this;
    while (!this.isStopped) {
      this.isStale = false;
      // The lobby reports a failing store by itself.
      const location = await feed.lobby.locate(playerId).catch(() => 'failed' as const);
      if (this.isStopped) return;
      if (location === 'failed') {
        await new Promise<void>((resolve) => systemClock.schedule(RETRY_MS, resolve));
        continue;
      }
      const roomId = location?.room?.id;
      // A change to a room that was not watched yet may have come with this very read.
      if (roomId !== undefined && roomId !== this.roomId) this.refresh();
      this.enter(roomId);

      const text = location ? JSON.stringify(publicView(location, playerId)) : 'null';
      if (text !== this.text) this.send?.(`{"event":"location","data":${text}}`);
      this.text = text;
      return;
    }
  }
}
