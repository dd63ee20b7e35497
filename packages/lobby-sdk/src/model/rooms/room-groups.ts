import type { RecordRef, RoomPosition, Ticket } from '@lobby-sdk/core';
import { sortedMap } from '@lobby-sdk/core/internal';
import { poolOf, regionsOf } from '../tickets/clashes.js';
import { playersOf } from '../tickets/ticket.js';
import { byPosition, positionOf, roomsIn, type RoomSet } from './room-set.js';
import type { RoomRecord } from './room.js';

/** The group of every room, which is where a ticket without regions looks. */
const EVERY_ROOM = 0;
/** The group of rooms that could play anywhere. */
const ANY_REGION = 1;
type RegionKey = string | typeof EVERY_ROOM | typeof ANY_REGION;

/** Rooms in which nobody has turned cross-play off. */
const CROSS_PLAY = 'cross-play';
const EMPTY = 'empty';
/** Rooms whose players are all on a platform, and those of them that take no other. */
const allOn = (platform: string | undefined): string => `all ${JSON.stringify(platform)}`;
const onlyFor = (platform: string | undefined): string => `only ${JSON.stringify(platform)}`;

interface Listing {
  readonly position: RoomPosition;
  readonly regions: ReadonlySet<string> | undefined;
  readonly platforms: readonly string[];
}

/**
 * Open rooms by the regions and platforms that they take. Without it, each ticket would pass over
 * every room that suits only others, which costs the square of the number of such rooms.
 */
export class RoomGroups {
  private readonly groups = new Map<string, Map<RegionKey, RoomSet>>();
  private readonly listings = new Map<RecordRef<RoomRecord>, Listing>();

  constructor(rooms: RoomSet) {
    for (const ref of rooms.values()) this.update(ref, ref.value);
  }

  /** @param room - Absent if it is no longer open. */
  update(ref: RecordRef<RoomRecord>, room: RoomRecord | undefined): void {
    const before = this.listings.get(ref);
    const after = room && listingOf(room);
    if (before && after && isSame(before, after)) return;
    if (before) this.unlist(before);
    if (!after) return void this.listings.delete(ref);
    this.listings.set(ref, after);
    for (const platform of after.platforms) {
      const byRegion = this.groups.get(platform) ?? new Map<RegionKey, RoomSet>();
      this.groups.set(platform, byRegion);
      for (const region of regionKeysOf(after)) {
        if (!byRegion.has(region)) byRegion.set(region, sortedMap(byPosition));
        byRegion.get(region)!.set(after.position, ref);
      }
    }
  }

  /** The first room past `after` that suits a ticket's regions and platforms, and passes a test. */
  next(
    ticket: Ticket,
    after: RoomPosition,
    test: (room: RoomRecord) => boolean,
  ): RoomRecord | undefined {
    const regions: readonly RegionKey[] = ticket.regions
      ? [...ticket.regions, ANY_REGION]
      : [EVERY_ROOM];
    const failed = new Set<RoomRecord>();
    let first: RoomRecord | undefined;
    for (const platform of platformKeysFor(ticket)) {
      const byRegion = this.groups.get(platform);
      for (const region of byRegion ? regions : []) {
        const set = byRegion!.get(region);
        for (const room of set ? roomsIn(set, after) : []) {
          if (first && byPosition(positionOf(room), positionOf(first)) >= 0) break;
          if (failed.has(room)) continue;
          if (test(room)) first = room;
          else failed.add(room);
        }
      }
    }
    return first;
  }

  private unlist(listing: Listing): void {
    for (const platform of listing.platforms) {
      const byRegion = this.groups.get(platform)!;
      for (const region of regionKeysOf(listing)) {
        const set = byRegion.get(region)!;
        set.delete(listing.position);
        if (set.size === 0) byRegion.delete(region);
      }
      if (byRegion.size === 0) this.groups.delete(platform);
    }
  }
}

function listingOf(room: RoomRecord): Listing {
  const { platform, isMixed, optsOut } = platformOf(room.tickets);
  const platforms =
    room.seated === 0
      ? [EMPTY]
      : inPool(
          room.tickets[0]!,
          isMixed ? [CROSS_PLAY] : [allOn(platform), optsOut ? onlyFor(platform) : CROSS_PLAY],
        );
  return { position: positionOf(room), regions: regionsOf(room), platforms };
}

function isSame(a: Listing, b: Listing): boolean {
  const hasSamePlatforms = a.platforms[0] === b.platforms[0] && a.platforms[1] === b.platforms[1];
  return hasSamePlatforms && a.regions === b.regions && byPosition(a.position, b.position) === 0;
}

const regionKeysOf = ({ regions }: Listing): RegionKey[] => [
  EVERY_ROOM,
  ...(regions ?? ([ANY_REGION] as const)),
];

function platformKeysFor(ticket: Ticket): string[] {
  const { platform, isMixed, optsOut } = platformOf([ticket]);
  if (optsOut) return [EMPTY, ...inPool(ticket, [allOn(platform)])];
  return [EMPTY, ...inPool(ticket, isMixed ? [CROSS_PLAY] : [CROSS_PLAY, onlyFor(platform)])];
}

function inPool(ticket: Ticket, keys: string[]): string[] {
  const pool = poolOf(ticket);
  return pool === undefined ? keys : keys.map((key) => `${key} in ${pool}`);
}

function platformOf(tickets: readonly Ticket[]): {
  platform: string | undefined;
  isMixed: boolean;
  optsOut: boolean;
} {
  const players = playersOf(tickets);
  const platform = players[0]?.platform;
  return {
    platform,
    isMixed: players.some((player) => player.platform !== platform),
    optsOut: players.some(({ crossPlay }) => crossPlay === false),
  };
}
