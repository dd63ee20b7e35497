import { setImmediate } from 'node:timers/promises';
import { systemClock, type Player } from '@lobby-sdk/core';
import type { Lobby } from 'lobby-sdk';
import { Tracker } from './tracker.js';

/** News of who else is in the room is gathered for this long, or filling it would cost its size cubed. */
const ROOM_NEWS_MS = 50;

/**
 * Keeps each connected player's location pushed. Events only say whose to read again, so a client
 * never has to piece its state together, and missing one costs nothing.
 */
export class LocationFeed {
  readonly trackers = new Map<string, Tracker>();
  private readonly rooms = new Map<string, { members: Set<Tracker>; hasNews: boolean }>();
  private turn: Promise<void> | undefined;
  private readonly unsubscribes: (() => void)[];

  constructor(
    readonly lobby: Lobby,
    readonly report: (cause: unknown) => void,
  ) {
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
