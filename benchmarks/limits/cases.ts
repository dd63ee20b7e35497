import { limits, type EnqueueOptions, type Player } from 'lobby-sdk';
import { seededRandom } from '../search/population.js';

/** What a case changes in an ordinary solo ticket. */
export interface Extreme {
  player?: Partial<Player>;
  options?: EnqueueOptions;
  partySize?: number;
}

/** One way to take a ticket to its limits. */
export interface Case {
  /** How many tickets are made this way, each a row. The rest are ordinary. */
  on: readonly ('one' | 'ten' | 'all')[];
  /** Makes ticket number `at` of `count`. */
  make(at: number, count: number): Extreme;
  /** How many modes the lobby has, if several. */
  modes?: number;
  /** The most rooms, if tickets should pile up behind them. */
  maxRooms?: number;
}

export const modeNames = (count: number) => Array.from({ length: count }, (_, at) => `m${at}`);

const list = (name: (nth: number) => string) =>
  Array.from({ length: limits.listLength }, (_, nth) => name(nth));
// Names that differ only at their end are the slowest to compare.
const long = (name: string) => name.padStart(limits.idLength, '-');
const record = <Value>(names: string[], value: (nth: number) => Value) =>
  Object.fromEntries(names.map((name, nth) => [name, value(nth)]));

// Ordinary players are in "eu", so lists that hold it can meet them.
const shared = (at: number) =>
  list((nth) =>
    (nth + at) % limits.listLength === 0 ? 'eu' : long(`r${(nth + at) % limits.listLength}`),
  );
const unique = (at: number) => list((nth) => `${at}.${nth}`);
/** Each name is listed by a few tickets, and hardly any two by the same few. */
const scattered = (at: number, count: number) => {
  const random = seededRandom(at + 1);
  return list(() => `r${Math.floor(random() * count * 16)}`);
};
const waiting = (at: number, count: number) => list((nth) => `p${(at + 1 + nth * 7) % count}`);
const pings = (names: string[]) => record(names, (nth) => 45 - nth / 8);
const roles = () => list((nth) => ['tank', 'damage', 'support'][255 - nth] ?? long(`role${nth}`));
const data = 'x'.repeat(limits.dataLength - 2);

export const CASES: Record<string, Case> = {
  ordinary: { on: ['all'], make: () => ({}) },
  'shared regions': {
    on: ['one', 'ten', 'all'],
    make: (at) => ({ options: { regions: shared(at) } }),
  },
  'unique regions': {
    on: ['one', 'all'],
    make: (at) => ({ player: { pings: { [`${at}.0`]: 20 } }, options: { regions: unique(at) } }),
  },
  'unique regions, 20 rooms': {
    on: ['all'],
    maxRooms: 20,
    make: (at) => ({ player: { pings: { [`${at}.0`]: 20 } }, options: { regions: unique(at) } }),
  },
  'scattered regions': {
    on: ['ten', 'all'],
    make(at, count) {
      const regions = scattered(at, count);
      return { player: { pings: pings(regions.slice(0, 8)) }, options: { regions } };
    },
  },
  'a region for every other': {
    on: ['all'],
    make: (at) =>
      at % 2 ? {} : { player: { pings: { [`r${at}`]: 20 } }, options: { regions: [`r${at}`] } },
  },
  'shared pings': { on: ['one', 'all'], make: (at) => ({ player: { pings: pings(shared(at)) } }) },
  'unique pings': { on: ['one', 'all'], make: (at) => ({ player: { pings: pings(unique(at)) } }) },
  roles: { on: ['all'], make: () => ({ player: { roles: roles() } }) },
  'avoid those waiting': {
    on: ['one', 'all'],
    make: (at, count) => ({ player: { avoid: waiting(at, count) } }),
  },
  'prefer those waiting': {
    on: ['one', 'all'],
    make: (at, count) => ({ player: { prefer: waiting(at, count) } }),
  },
  'avoid and prefer strangers': {
    on: ['all'],
    make: (at) => ({ player: { avoid: unique(at), prefer: unique(at) } }),
  },
  'attributes and data': {
    on: ['all'],
    make: (at) => ({
      player: {
        attributes: { ...record(unique(0).slice(1), Number), version: long(`${at}`) },
        data,
      },
    }),
  },
  'own platform': {
    on: ['all'],
    make: (at) => ({ player: { platform: long(`${at}`), crossPlay: at % 2 === 0 } }),
  },
  'extreme numbers': {
    on: ['ten', 'all'],
    make: (at) => ({
      player: { rating: at % 2 ? 1e9 - at : at - 1e9, deviation: at % 3 ? 1e9 : 0 },
      options: { priority: at % 5 ? 1e9 : -1e9 },
    }),
  },
  'parties of four': { on: ['all'], make: () => ({ partySize: 4 }) },
  'everything, in a party': {
    on: ['one', 'ten'],
    make: (at, count) => ({ ...everything(at, count), partySize: 5 }),
  },
  everything: { on: ['all'], make: everything },
  '250 modes': {
    on: ['one', 'ten'],
    modes: 250,
    // Nobody shares its platform, so it is still waiting when its last mode has its turn.
    make: (at) => ({
      player: { platform: `${at}`, crossPlay: false },
      options: { mode: modeNames(250) },
    }),
  },
};

function everything(at: number, count: number): Extreme {
  const regions = shared(at);
  return {
    player: {
      name: long('name'),
      deviation: 1e9,
      pings: pings(regions),
      roles: roles(),
      avoid: waiting(at, count).filter((id) => id !== `p${at}`),
      prefer: waiting(at + 3, count),
      attributes: record(unique(0), Number),
      data,
    },
    options: { regions, priority: 1e9 },
  };
}
