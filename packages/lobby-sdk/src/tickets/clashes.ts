// Avoid lists, cross-play opt-outs and a ticket's regions hold under every strategy.
import { quote, sharedRegion, type Player, type Ticket } from '@lobby-sdk/core';
import type { RoomRecord } from '../rooms/room.js';

/** Why a party's own members cannot share a match, if they cannot. */
export function clashWithin({ players }: Ticket): string | undefined {
  const avoided = new Set(
    players.flatMap(({ id, avoid = [] }) => avoid.filter((one) => one !== id)),
  );
  const member = players.find(({ id }) => avoided.has(id));
  if (member) return `${quote(member.id)} is on the avoid list of another member of the party`;
  const optedOut = players.find(({ crossPlay }) => crossPlay === false);
  if (!optedOut || !players.some((other) => shunsPlatform(optedOut, other))) return undefined;
  return 'the party spans platforms, but a member has turned cross-play off';
}

/** Whether anyone on a ticket cannot share a match with anyone who is seated. */
export function clashes(seated: readonly Ticket[], { players }: Ticket): boolean {
  for (const ticket of seated) {
    for (const other of ticket.players) {
      for (const player of players) if (shuns(player, other) || shuns(other, player)) return true;
    }
  }
  return false;
}

/** Whether a room plays, or still could, in one of a ticket's regions. */
export function suitsRegions({ match, tickets }: RoomRecord, ticket: Ticket): boolean {
  if (!ticket.regions) return true;
  if (match) return match.region !== undefined && ticket.regions.includes(match.region);
  return sharedRegion([ticket, ...tickets]) !== undefined;
}

function shuns(player: Player, other: Player): boolean {
  return shunsPlatform(player, other) || player.avoid?.includes(other.id) === true;
}

function shunsPlatform(player: Player, other: Player): boolean {
  return player.crossPlay === false && player.platform !== other.platform;
}
