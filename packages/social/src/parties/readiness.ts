import { LobbyError, type Transaction } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { members, type Member } from '../groups/records.js';
import type { PartyLobby, PartyTicket } from './records.js';

/**
 * The ids of members who are marked ready but are no longer connected. The lobby is asked, because a
 * process that is killed cannot clear its players' marks.
 */
export async function findAbsent(
  lobby: PartyLobby | undefined,
  everyone: readonly Member[],
): Promise<string[]> {
  if (!lobby) return [];
  const ids = everyone.filter((member) => member.needsConnection).map(({ player }) => player.id);
  const connected = await Promise.all(ids.map((id) => lobby.isConnected(id)));
  return ids.filter((_id, at) => !connected[at]);
}

/**
 * The ids of members who missed the party's last match and have not said since that they are ready.
 * A leader could otherwise queue an idle member into one penalty after another.
 */
export async function findIdle(
  lobby: PartyLobby,
  everyone: readonly Member[],
  last: PartyTicket | undefined,
): Promise<string[]> {
  const ids = everyone
    .filter(({ ready, readySince }) => ready && last && readySince !== last.token)
    .map(({ player }) => player.id);
  const locations = await Promise.all(ids.map((id) => lobby.locate(id)));
  return ids.filter((_id, at) => ['dodged', 'no-show'].includes(locations[at]?.reason ?? ''));
}

export function clearReady(tx: Transaction, playerId: string): void {
  const member = tx.get(members, playerId);
  if (member) tx.put(members, playerId, { ...member, ready: false, needsConnection: undefined });
}

export function requireReady(everyone: readonly Member[], leader: Member): void {
  const unready = everyone.filter((member) => member !== leader && !member.ready);
  if (unready.length === 0) return;
  const playerIds = unready.map(({ player }) => player.id);
  const message = `the party waits for ${playerIds.map(quote).join(', ')} to be ready.`;
  throw new LobbyError('NOT_READY', message, { details: { playerIds } });
}
