import { isDeepStrictEqual } from 'node:util';
import type { Json, OpenRoom, RoomPosition, Strategy } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { demand, frozen, repeatably, type Scene } from './scene.js';

/** Seats a stream of tickets as the strategy says. Returns how many it placed. */
export function checkPlace(strategy: Strategy, scene: Scene): number {
  const { mode, now } = scene;
  const rooms: OpenRoom[] = [];
  const open = (kind: OpenRoom['kind'], priority: number): OpenRoom => {
    const position = [kind === 'permanent' ? 1 : 2, priority, rooms.length] as const;
    const { capacity } = mode;
    const id = `room-${rooms.length}`;
    const room = { id, kind, priority, position, capacity, free: capacity, running: false };
    rooms.push(frozen({ ...room, tickets: [] }));
    return rooms.at(-1)!;
  };
  for (let count = scene.below(4); count > 0; count--) open('permanent', scene.below(3));

  let memory: Json | undefined;
  let placed = 0;
  for (const ticket of scene.tickets(3 * mode.capacity)) {
    const fitting = rooms
      .filter((room) => room.free >= ticket.players.length)
      .sort((a, b) => compare(a.position, b.position));
    const placement = repeatably('place', () =>
      strategy.place!(ticket, {
        now,
        mode,
        memory,
        nextRoom: (after) => fitting.find((room) => !after || compare(room.position, after) > 0),
        rooms: () => fitting.values(),
      }),
    );
    if (placement === undefined) continue;
    demand(typeof placement === 'object' && placement, 'place must return an object or undefined');

    const { roomId, remember } = placement;
    const room =
      roomId === undefined ? open('dynamic', 0) : fitting.find(({ id }) => id === roomId);
    demand(room, `place chose ${quote(String(roomId))}, which is not a room that the ticket fits`);
    const free = room.free - ticket.players.length;
    rooms[rooms.indexOf(room)] = frozen({ ...room, free, tickets: [...room.tickets, ticket] });
    if (remember !== undefined) {
      memory = frozen(JSON.parse(JSON.stringify(remember) ?? 'null') as Json);
      demand(isDeepStrictEqual(memory, remember), 'place asked to remember what is not JSON');
    }
    placed++;
  }
  return placed;
}

function compare(a: RoomPosition, b: RoomPosition): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
}
