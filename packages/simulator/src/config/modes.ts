import { allOf, latencyRegion, skillWindow } from 'lobby-sdk';
import type { LobbyOptions, ModeOptions, Rule, SearchStrategy, Strategy } from 'lobby-sdk';
import type { Arrival } from '../population/arrival.js';

/** Each mode's options, with those given beside `modes` filled in. One without a name is `undefined`. */
export function modesOf(lobby: LobbyOptions): Map<string | undefined, ModeOptions> {
  if (!lobby.modes) return new Map([[undefined, lobby]]);
  return new Map(Object.entries(lobby.modes).map(([name, mode]) => [name, { ...lobby, ...mode }]));
}

export function rulesOf(strategy: Strategy | undefined): readonly Rule[] {
  return (strategy as Partial<SearchStrategy> | undefined)?.rules ?? [];
}

/** The seats of one team by role, where a mode has roles. */
export function rolesOf({ strategy }: ModeOptions): Rule['roles'] {
  return rulesOf(strategy).find(({ roles }) => roles)?.roles;
}

/** The largest party that plays against others in a mode. */
export function largestParty({
  capacity = 1,
  teams,
  maxPartySize = Infinity,
}: ModeOptions): number {
  const sizes = typeof teams === 'number' ? [capacity / teams] : (teams ?? [capacity / 2]);
  return Math.max(1, Math.min(maxPartySize, Math.floor(Math.max(...sizes))));
}

/** A lobby that can take all of these arrivals. */
export function defaultLobby(arrivals: readonly Arrival[]): LobbyOptions {
  const teamSize = arrivals.reduce((most, { people }) => Math.max(most, people.length), 1);
  const havePings = arrivals.every(({ people }) => people.every(({ pings }) => pings));
  const modes = [...new Set(arrivals.map(({ mode }) => mode))].filter((mode) => mode !== undefined);
  return {
    capacity: 2 * teamSize,
    teams: 2,
    strategy: havePings ? allOf(skillWindow(), latencyRegion()) : skillWindow(),
    modes: modes.length > 0 ? Object.fromEntries(modes.map((mode) => [mode, {}])) : undefined,
  };
}
