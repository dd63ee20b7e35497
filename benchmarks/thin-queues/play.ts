// Plays a trace of arrivals through a real lobby in virtual time, which ticks once a second.
import { createLobby, type Match, type Player, type Strategy } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { arrivals, seededRandom, type Population } from '../search/population.js';

export interface Arrival {
  at: number;
  players: Player[];
}
export interface Shape {
  capacity: number;
  teams?: number | number[];
}

/** Tickets that come at random, at a rate that may change with the time. */
export function traceOf(
  population: Population,
  perMinute: number | ((at: number) => number),
  tickets: number,
  seed: number,
): Arrival[] {
  const [next, random] = [arrivals(population, seed), seededRandom(seed + 1000)];
  const rateAt = typeof perMinute === 'number' ? () => perMinute : perMinute;
  let at = 0;
  return Array.from({ length: tickets }, () => ({
    at: Math.round((at -= (Math.log(1 - random()) * 60_000) / rateAt(at))),
    players: next(),
  }));
}

export const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;
export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;

const ratingsOf = (players: readonly Player[]): number[] => players.map(({ rating }) => rating!);

export function gapOf(teams: readonly (readonly Player[])[]): number {
  const means = teams.map((team) => mean(ratingsOf(team)));
  return Math.max(...means) - Math.min(...means);
}

export function deviationOf(players: readonly Player[]): number {
  const centre = mean(ratingsOf(players));
  return Math.sqrt(mean(ratingsOf(players).map((rating) => (rating - centre) ** 2)));
}

/** A match, with its players' waits in seconds. */
export interface Played {
  match: Match;
  at: number;
  waits: number[];
}

/** @param asks - Whether each ticket asks `explain` as it arrives. */
export async function play(
  strategy: Strategy,
  shape: Shape,
  trace: readonly Arrival[],
  asks = false,
) {
  const clock = manualClock();
  const start = clock.now();
  const lobby = createLobby({
    ...shape,
    strategy,
    clock,
    background: false,
    ticketTtlMs: 86_400_000,
  });
  lobby.on('error', (error) => {
    throw error;
  });
  const arrivedAt = new Map(
    trace.flatMap(({ at, players }) => players.map(({ id }) => [id, at] as const)),
  );
  const estimates = new Map<string, number | undefined>();
  const played: Played[] = [];
  lobby.on('match:started', (match) => {
    const at = match.startedAt - start;
    played.push({
      match,
      at,
      waits: match.players.map(({ id }) => (at - arrivedAt.get(id)!) / 1000),
    });
  });
  for (let [next, tickAt] = [0, 1000]; next < trace.length; tickAt += 1000) {
    for (; next < trace.length && trace[next]!.at <= tickAt; next++) {
      const { at, players } = trace[next]!;
      await clock.advance(start + at - clock.now());
      await lobby.enqueue(players);
      if (asks)
        estimates.set(players[0]!.id, (await lobby.explain(players[0]!.id))?.estimatedWaitMs);
    }
    await clock.advance(start + tickAt - clock.now());
    await lobby.tick();
  }
  await lobby.close();
  return {
    played,
    estimates,
    ...summaryOf(played),
    matched: played.flatMap(({ waits }) => waits).length / arrivedAt.size,
  };
}

/** Waits are over matched players, and the rest over matches. */
export function summaryOf(played: readonly Played[]) {
  const waits = played.flatMap(({ waits }) => waits);
  const gaps = played.map(({ match }) => gapOf(match.teams));
  return {
    wait: mean(waits),
    p95Wait: quantile(waits, 0.95),
    gap: mean(gaps),
    p95Gap: quantile(gaps, 0.95),
    worstGap: Math.max(...gaps),
    deviation: mean(played.map(({ match }) => deviationOf(match.players))),
  };
}
