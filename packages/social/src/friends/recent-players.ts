import {
  LobbyError,
  type Match,
  type PartitionPool,
  type Table,
  type Transaction,
} from '@lobby-sdk/core';
import { copyJson, quote } from '@lobby-sdk/core/internal';
import { DAY_MS } from '../part/durations.js';
import type { PartSettings } from '../part/wiring.js';
import type { Preferences, RecentPlayer } from './friends.js';
import { oldestFirst } from './friendships.js';

const MAX_RECENT = 50;
const RECENT_MS = 30 * DAY_MS;

type Preference = keyof Preferences;

const recents: Table<readonly RecentPlayer[]> = { name: 'recent' };
const preferenceTable: Table<{ readonly wish: Preference; readonly at: number }> = {
  name: 'wishes',
};

export interface RecentPlayerLimits {
  readonly maxAvoided: number;
  readonly maxPreferred: number;
  readonly avoidTtlMs: number;
}

function recentOf(tx: Transaction): RecentPlayer[] {
  return (tx.get(recents, '') ?? []).filter(({ at }) => at + RECENT_MS > tx.now);
}

function putRecent(tx: Transaction, recent: readonly RecentPlayer[]): void {
  if (recent.length > 0) tx.put(recents, '', recent);
  else tx.delete(recents, '');
}

/** Recent players, prefers and avoids. */
export class RecentPlayers {
  readonly pool: PartitionPool;

  constructor(private readonly settings: PartSettings & RecentPlayerLimits) {
    this.pool = settings.wiring.openPool('encounters', { format: 1 });
  }

  recent(playerId: string): Promise<RecentPlayer[]> {
    return this.pool.run(playerId, recentOf, copyJson);
  }

  preferences(playerId: string): Promise<Preferences> {
    return this.pool.run(playerId, (tx) => this.preferencesOf(tx));
  }

  /** The latest meeting of two players wins, so a repeated or late outcome changes nothing. */
  async record({ id: matchId, players, teams }: Match, at: number): Promise<void> {
    const writes = teams.flatMap((team) => {
      const mates = new Set(team.map(({ id }) => id));
      const nearest = [...team, ...players.filter(({ id }) => !mates.has(id))]
        .slice(0, MAX_RECENT + 1)
        .map(({ id, name }) => ({ playerId: id, name, matchId, teammate: mates.has(id), at }));
      return team.map(({ id }) =>
        this.pool.run(id, (tx) => {
          const latest = new Map<string, RecentPlayer>();
          for (const met of [...nearest, ...recentOf(tx)].sort((a, b) => b.at - a.at)) {
            if (met.playerId !== id && !latest.has(met.playerId)) latest.set(met.playerId, met);
          }
          putRecent(tx, [...latest.values()].slice(0, MAX_RECENT));
        }),
      );
    });
    await Promise.all(writes);
  }

  wish(playerId: string, otherId: string, wish: Preference, isFriend: boolean): Promise<void> {
    const limit = wish === 'avoid' ? this.settings.maxAvoided : this.settings.maxPreferred;
    return this.pool.run(playerId, (tx) => {
      const current = this.preferencesOf(tx);
      if (current[wish].includes(otherId)) return;
      if (!isFriend && !recentOf(tx).some((met) => met.playerId === otherId)) {
        const message = `${quote(playerId)} has not played with ${quote(otherId)} lately. Choose one of their recent players.`;
        throw new LobbyError('NOT_RECENT', message);
      }
      if (current[wish].length >= limit) {
        const message = `${quote(playerId)} may ${wish} ${limit} players at most. Clear one first.`;
        throw new LobbyError(wish === 'avoid' ? 'TOO_MANY_AVOIDED' : 'TOO_MANY_PREFERRED', message);
      }
      for (const [id, stored] of tx.entries(preferenceTable)) {
        if (!current[stored.wish].includes(id)) tx.delete(preferenceTable, id);
      }
      tx.put(preferenceTable, otherId, { wish, at: tx.now });
    });
  }

  clear(playerId: string, otherId: string): Promise<boolean> {
    return this.pool.run(playerId, (tx) => {
      const { prefer, avoid } = this.preferencesOf(tx);
      tx.delete(preferenceTable, otherId);
      return prefer.includes(otherId) || avoid.includes(otherId);
    });
  }

  async erase(playerId: string): Promise<void> {
    const met = await this.pool.run(playerId, (tx) => tx.get(recents, '') ?? []);
    const forget = (tx: Transaction): void =>
      putRecent(
        tx,
        recentOf(tx).filter((other) => other.playerId !== playerId),
      );
    await Promise.all(met.map((other) => this.pool.run(other.playerId, forget)));
    await this.pool.run(playerId, (tx) => tx.erase());
  }

  private preferencesOf(tx: Transaction): Preferences {
    const found: Preferences = { prefer: [], avoid: [] };
    for (const [id, { wish, at }] of oldestFirst(tx.entries(preferenceTable), ({ at }) => at)) {
      if (wish === 'prefer' || at + this.settings.avoidTtlMs > tx.now) found[wish].push(id);
    }
    return found;
  }
}
