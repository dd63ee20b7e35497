import { readFileSync } from 'node:fs';
import type { Player } from 'lobby-sdk';

export const ROLES = { tank: 1, damage: 2, support: 2 };

/** The kind of players to generate. */
export interface Population {
  ratings?: 'uniform' | 'normal' | 'two peaks' | 'skewed' | 'equal' | 'far apart';
  /** The share of tickets that hold 2, 3, 4 and 5 players. */
  parties?: readonly number[];
  /** The share of players whose first role is tank. Without it players list no roles. */
  tanks?: number;
  /** The share of players who also list a second role. */
  flexible?: number;
  /** Round trips from each home region to every region. */
  pings?: readonly Record<string, number>[];
  /** The share of players who avoid someone, and of those who turn cross-play off. */
  picky?: number;
}

export const MIXED_PARTIES = [0.14, 0.05, 0.02, 0.02];

export function seededRandom(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Reads a square table of round trips, with a header row and a name in front of each row. */
export function readPings(path: string): Record<string, number>[] {
  const [header, ...rows] = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.trim().split(',').slice(1));
  return rows.map((row) => Object.fromEntries(header!.map((name, at) => [name, Number(row[at])])));
}

/** Returns a function that makes the players of one more ticket. */
export function arrivals(population: Population, seed: number): () => Player[] {
  const { ratings = 'uniform', parties = [], tanks, flexible = 0.3, pings, picky } = population;
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  let made = 0;
  const rating = {
    uniform: () => 1000 + random() * 2000,
    normal: () => 1500 + normal() * 300,
    'two peaks': () => (random() < 0.7 ? 1200 : 2100) + normal() * 120,
    skewed: () => 800 + 600 * Math.exp(normal() * 0.45),
    equal: () => 1500,
    'far apart': () => made * 1000,
  }[ratings];
  const role = () => (random() < tanks! ? 'tank' : random() < 0.55 ? 'damage' : 'support');

  return () => {
    let draw = random();
    const size = 2 + parties.findIndex((share) => (draw -= share) < 0);
    const centre = rating();
    const earlier = made;
    // Some regions are far busier than others.
    const home = pings?.[Math.floor(random() ** 2 * pings.length)];
    const platform = random() < 0.6 ? 'pc' : 'console';
    // Friends arrange their roles so that they fit one team.
    const seats: Record<string, number> = { ...ROLES };
    return Array.from({ length: size }, (): Player => {
      const offset = size > 1 && ratings !== 'equal' ? normal() * 60 : 0;
      const player: Player = { id: `p${made++}`, rating: Math.round(centre + offset) };
      if (tanks !== undefined) {
        let first = role();
        while (seats[first] === 0) first = role();
        seats[first]!--;
        player.roles = [...new Set(random() < flexible ? [first, role()] : [first])];
      }
      if (home) {
        const lastMile = Math.round(5 + random() * 30);
        const entries = Object.entries(home).map(([region, ms]) => [region, ms + lastMile]);
        player.pings = Object.fromEntries(entries);
      }
      if (picky) {
        player.platform = platform;
        if (random() < picky) player.crossPlay = false;
        if (random() < picky) player.avoid = [`p${Math.floor(random() * earlier) - 1}`];
      }
      return player;
    });
  };
}
