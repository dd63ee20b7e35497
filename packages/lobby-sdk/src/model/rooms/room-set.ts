import type { RecordRef, RoomPosition } from '@lobby-sdk/core';
import type { SortedMap } from '@lobby-sdk/core/internal';
import type { RoomRecord } from './room.js';

export type RoomRef = RecordRef<RoomRecord>;

export type RoomSet = SortedMap<RoomPosition, RoomRef>;

/** Running matches are filled first, then permanent rooms, then dynamic ones. */
export const tierOf = ({ match, kind }: RoomRecord): number =>
  match ? 0 : kind === 'permanent' ? 1 : 2;

export const positionOf = (room: RoomRecord): RoomPosition => [
  tierOf(room),
  room.priority,
  room.order,
];

export const byPosition = (a: RoomPosition, b: RoomPosition): number =>
  a[0] - b[0] || a[1] - b[1] || a[2] - b[2];

/** A set's rooms, or those past a position. */
export function* roomsIn(set: RoomSet, after?: RoomPosition): Generator<RoomRecord> {
  for (const [position, { value }] of set.entries(after)) {
    if (!after || byPosition(position, after) > 0) yield value!;
  }
}

export function nextIn(set: RoomSet, after?: RoomPosition): RoomRecord | undefined {
  if (set.size === 0) return undefined;
  return (after ? set.nextHigherPair(after)?.[1] : set.get(set.minKey()!))?.value;
}
