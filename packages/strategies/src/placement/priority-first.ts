import type { Strategy } from '@lobby-sdk/core';

/**
 * Seats each ticket at once in the first room with space: running rooms that take players, then
 * permanent rooms by priority, then dynamic ones by age. This is the default strategy.
 */
export function priorityFirst(): Strategy {
  return {
    name: 'priorityFirst',
    place: (_ticket, view) => ({ roomId: view.nextRoom()?.id }),
  };
}
