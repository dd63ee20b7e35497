import { LobbyError, quote, type Match, type PartitionPool, type Table } from '@lobby-sdk/core';
import type { Lobby } from 'lobby-sdk';
import { digest } from './marks.js';

/** A player's part in a match, under names that mean nothing outside it. */
export interface Participant {
  readonly alias: string;
  /** The same for all members of a party. */
  readonly group: string;
  readonly claimedMs?: number;
}

export interface MatchRoster {
  readonly mode: string;
  readonly region?: string;
  readonly isFinished: boolean;
  /** When reports close. Absent while it runs. */
  readonly closesAt?: number;
  readonly participants: readonly Participant[];
}

export const rosters: Table<MatchRoster> = {
  name: 'roster',
  deadline: { dueAt: (roster) => roster.closesAt, onDue: (tx) => tx.erase() },
};

/** Knows who played in which match, for longer than a busy lobby does. */
export class Rosters {
  readonly lobbies = new Set<Pick<Lobby, 'getMatch'>>();

  constructor(
    private readonly pool: PartitionPool,
    private readonly windowMs: number,
  ) {}

  keep(match: Match): Promise<void> {
    const roster = this.rosterOf(match);
    return this.pool.run(keyOf(match.id), (tx) => tx.put(rosters, '', roster));
  }

  /** The match and these players' parts in it. It rejects unless they all played. */
  async require<Ids extends string[]>(
    matchId: string,
    ...playerIds: Ids
  ): Promise<[MatchRoster, ...{ [At in keyof Ids]: Participant }]> {
    const [{ kept, now }, ...live] = await Promise.all([
      this.pool.run(keyOf(matchId), (tx) => ({ kept: tx.get(rosters, ''), now: tx.now })),
      ...Array.from(this.lobbies, (lobby) => lobby.getMatch(matchId)),
    ]);
    const match = live.find((found) => found && hasBegun(found));
    const roster = kept ?? (match && this.rosterOf(match));
    if (!roster || (roster.closesAt ?? Infinity) <= now) {
      const message = `no match ${quote(matchId)} is running or ended in the last ${this.windowMs} ms. Pass match.id, from a lobby that has conduct in its plugins.`;
      throw new LobbyError('MATCH_NOT_FOUND', message);
    }
    const participants = playerIds.map((playerId) => {
      const alias = digest(matchId, playerId);
      const participant = roster.participants.find((one) => one.alias === alias);
      if (participant) return participant;
      const message = `${quote(playerId)} did not play in the match ${quote(matchId)}. Name a match that they were in.`;
      throw new LobbyError('NOT_IN_MATCH', message);
    });
    return [roster, ...participants] as never;
  }

  private rosterOf({ id, mode, region, state, endedAt, players, parties }: Match): MatchRoster {
    const leaders = new Map(parties.flatMap((ids) => ids.map((one) => [one, ids.toSorted()[0]!])));
    return {
      mode,
      region,
      isFinished: state === 'finished',
      closesAt: endedAt === undefined ? undefined : endedAt + this.windowMs,
      participants: players.map(({ id: playerId, pings = {} }) => ({
        alias: digest(id, playerId),
        group: digest(id, leaders.get(playerId) ?? playerId),
        claimedMs: region !== undefined && Object.hasOwn(pings, region) ? pings[region] : undefined,
      })),
    };
  }
}

const keyOf = (matchId: string): string => `match/${matchId}`;

/** Nobody played a match that is in its stages or was called off, unless it ran until all had left. */
export function hasBegun({ state, abandoned }: Match): boolean {
  return state !== 'preparing' && (state !== 'cancelled' || abandoned.length > 0);
}
