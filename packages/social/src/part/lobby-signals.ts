import type { Player } from '@lobby-sdk/core';
import type { Lobby, Location } from 'lobby-sdk';
import { Signals } from './follow.js';

const GROUP_EVENTS = [
  'ticket:queued',
  'ticket:seated',
  'ticket:removed',
  'match:started',
  'match:released',
  'match:finished',
  'match:cancelled',
] as const;

/** What a player is doing in a lobby. */
export type Activity = 'in-queue' | 'in-match';

export function activityAt(location: Location | undefined): Activity | undefined {
  if (!location?.ticket) return undefined;
  return location.match ? 'in-match' : 'in-queue';
}

/** Wakes by player id, whenever that player may have moved in the lobby. */
export function movesIn(lobby: Pick<Lobby, 'on'>): Signals {
  return new Signals((signals) => {
    const wakeAll = ({ players }: { players: readonly Player[] }): void =>
      signals.wake(players.map(({ id }) => id));
    const stops = [
      ...GROUP_EVENTS.map((event) => lobby.on(event, wakeAll)),
      lobby.on('stage:changed', ({ playerIds }) => signals.wake(playerIds)),
      lobby.on('player:entered', ({ playerId }) => signals.wake([playerId])),
      lobby.on('player:abandoned', ({ playerId }) => signals.wake([playerId])),
      lobby.on('resync', () => signals.wake()),
    ];
    return () => stops.forEach((stop) => stop());
  });
}
