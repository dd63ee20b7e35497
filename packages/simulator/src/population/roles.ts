import type { TeamRoles } from '../config/modes.js';
import type { RandomStream } from './random-stream.js';

interface Deal {
  readonly popularity: Record<string, number>;
  /** Those of the party's mode. */
  readonly layouts: readonly TeamRoles[];
  /** The roles of every mode. */
  readonly knownRoles: ReadonlySet<string>;
  /** How many are in the party. */
  readonly size: number;
}

/** Gives the members of one party their roles. Friends agree on favourites that fit one team. */
export function roleDealer(
  { popularity, layouts, knownRoles, size }: Deal,
  rng: RandomStream,
): () => string[] {
  const wanted = Object.entries(popularity).filter(([, weight]) => weight > 0);
  const pickAny = rng.picker(wanted);
  // The free seats of each team that could still take the whole party.
  let teams = layouts
    .map((layout) =>
      Object.entries(layout).flatMap(([role, seats]) => new Array<string>(seats).fill(role)),
    )
    .filter((seats) => seats.length >= size);

  function pickFavourite(): string {
    if (teams.length === 0) return pickAny();
    const free = teams.flat();
    // A role that no mode has is probably misspelled. It is still dealt, so that the lobby's refusal shows it.
    const open = wanted.filter(([role]) => free.includes(role) || !knownRoles.has(role));
    return rng.picker(open.length > 0 ? open : free.map((role) => [role, 1] as const))();
  }

  return () => {
    const favourite = pickFavourite();
    const fitting = teams.filter((seats) => seats.includes(favourite));
    for (const seats of fitting) seats.splice(seats.indexOf(favourite), 1);
    if (fitting.length > 0) teams = fitting;
    return rng.uniform() < 0.5 ? [favourite] : [...new Set([favourite, pickAny()])];
  };
}
