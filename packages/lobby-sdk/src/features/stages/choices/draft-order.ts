/**
 * Who picks when. `snake` goes A, BB, AA and so on; `alternate` goes A, B, A; in `blind` everyone
 * picks at once and sees only their own team's picks. A list gives the team of each pick, and is
 * repeated until everyone has picked.
 */
export type PickOrder = 'snake' | 'alternate' | 'blind' | readonly number[];

/** The seats that act together, within one timeout. */
export interface Turn {
  readonly action: 'ban' | 'lock';
  readonly seats: readonly number[];
}

/** All that follows from the sizes of a match's teams. */
export interface Schedule {
  readonly turns: readonly Turn[];
  /** Each seat's team. */
  readonly teamOf: readonly number[];
}

export function scheduleOf(sizes: readonly number[], bans: number, order: PickOrder): Schedule {
  let next = 0;
  const teams = sizes.map((size) => Array.from({ length: size }, () => next++));
  const teamOf = teams.flatMap((seats, team) => seats.map(() => team));
  const turns: Turn[] = [];
  for (let round = 0; round < bans; round++) {
    for (const seats of teams) {
      if (seats.length > 0) turns.push({ action: 'ban', seats: [seats[round % seats.length]!] });
    }
  }
  if (order === 'blind')
    return { teamOf, turns: [...turns, { action: 'lock', seats: teams.flat() }] };

  const forward = [...teams.keys()];
  const cycle =
    order === 'snake'
      ? [...forward, ...forward.toReversed()]
      : order === 'alternate'
        ? forward
        : order;
  let last: number[] | undefined;
  while (cycle.some((team) => teams[team]?.length)) {
    for (const team of cycle) {
      const seat = teams[team]?.shift();
      if (seat === undefined) continue;
      if (last && teamOf[last[0]!] === team) last.push(seat);
      else turns.push({ action: 'lock', seats: (last = [seat]) });
    }
  }
  return { teamOf, turns };
}
