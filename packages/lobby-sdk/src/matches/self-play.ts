import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { playerIdsOf } from '../tickets/ticket.js';
import { teamIdsOf, type MatchedRoom, type MatchRecord } from './match.js';

/**
 * A player whose party has just played itself. Its halves could requeue at the same instant, be
 * matched with each other and trade wins, so for a while their meetings are unrated.
 */
export interface SelfPlayer {
  readonly partyId: string;

  readonly at: number;
}

export function selfPlayerTable(tx: LobbyTransaction): Table<SelfPlayer> {
  return {
    name: 'selfPlayers',
    deadline: {
      dueAt: ({ at }) => at + tx.settings.historyMs,
      onDue(base, record, playerId) {
        if (!tx.enter(base).placeOf(playerId)) base.delete(tx.tables.selfPlayers, playerId);
        else base.put(tx.tables.selfPlayers, playerId, { ...record, at: tx.now });
      },
    },
  };
}

/** The players of a new match who are, or lately were, in one party with an opponent. */
export function findSelfPlay(tx: LobbyTransaction, room: MatchedRoom): MatchRecord['selfPlay'] {
  const { tickets, teams, seated } = room;
  if (tickets.length === 1 && teams?.length !== 1 && seated > 1)
    return playerIdsOf(tickets).map((id) => [id, tickets[0]!.id]);
  if (tx.base.count(tx.tables.selfPlayers) === 0) return undefined;

  const members: [playerId: string, partyId: string][] = [];
  const sides = new Map<string, Set<number>>();
  for (const [team, ids] of teamIdsOf(room).entries()) {
    for (const id of ids) {
      const past = tx.base.get(tx.tables.selfPlayers, id);
      if (!past) continue;
      members.push([id, past.partyId]);
      sides.set(past.partyId, (sides.get(past.partyId) ?? new Set<number>()).add(team));
    }
  }
  const opposed = members.filter(([, partyId]) => sides.get(partyId)!.size > 1);
  // A few of them among strangers decide little, and must not cost the strangers a rated match.
  return opposed.length > seated / 2 ? opposed : undefined;
}

/** Call it when any of a match's players become free to queue again. */
export function rememberSelfPlay(
  tx: LobbyTransaction,
  { match }: MatchedRoom,
  only?: string,
): void {
  if (!match.selfPlay) return;
  for (const [id, partyId] of match.selfPlay) {
    if (only === undefined || id === only)
      tx.base.put(tx.tables.selfPlayers, id, { partyId, at: tx.now });
  }
}
